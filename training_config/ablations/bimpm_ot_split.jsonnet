// Costs from the context encoder's states, and weights from the aggregator's.
(import '../lib/bimpm_models.libsonnet').with_tap('C', 'split')
