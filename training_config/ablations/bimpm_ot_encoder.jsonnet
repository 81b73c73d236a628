// The context encoder's states, without the matching layers.
(import '../lib/bimpm_models.libsonnet').with_tap('C', 'encoder')
