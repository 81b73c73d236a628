(import '../../lib/encoder.libsonnet').classifier(heldout='C') + { trainer+: { optimizer+: { lr: 3e-5 } } }
