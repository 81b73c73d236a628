// The context encoder's states beside the aggregator's.
(import '../lib/bimpm_models.libsonnet').with_tap('C', 'joined')
