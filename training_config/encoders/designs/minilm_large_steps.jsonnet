(import '../../lib/encoder.libsonnet').classifier(heldout='C') + { trainer+: { optimizer+: { lr: 1e-4 } } }
