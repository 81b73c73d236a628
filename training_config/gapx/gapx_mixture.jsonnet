// A soft switch between OODP and a regression on both generators and the discriminator.
(import '../lib/gapx.libsonnet').detector({ rule: 'mixture' })
