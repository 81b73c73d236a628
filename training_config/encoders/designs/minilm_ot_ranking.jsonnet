(import '../../lib/encoder.libsonnet').transport(heldout='C') + { model+: { loss: 'ranking' } }
