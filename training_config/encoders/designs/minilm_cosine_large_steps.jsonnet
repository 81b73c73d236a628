(import '../../lib/encoder.libsonnet').cosine(heldout='C') + { trainer+: { optimizer+: { lr: 1e-4 } } }
