// OODP and the discriminator in equal shares at the source, and OODP alone far from it.
(import '../lib/gapx.libsonnet').detector({ rule: 'mixture' })
