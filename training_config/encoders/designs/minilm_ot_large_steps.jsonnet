(import '../../lib/encoder.libsonnet').transport(heldout='C') + { trainer+: { optimizer+: { lr: 1e-4 } } }
