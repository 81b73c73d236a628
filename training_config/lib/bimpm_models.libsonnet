// The two BiMPM models. Vectors wider than `word_dim` need it raised; narrower ones are padded.
local bimpm = import 'bimpm.libsonnet';
local experiment = import 'experiment.libsonnet';

local word_dim = 300;
local parts = bimpm(experiment.word_vectors() { embedding_dim: word_dim }, word_dim, dropout=0);
local config(heldout, model) =
  experiment.config(heldout, model, parts.token_indexers, batch_size=32, epochs=4);

{
  parts:: parts,

  baseline(heldout):: config(heldout, {
    type: 'pair_classifier',
    backbone: parts.backbone,
    head: { type: 'pooled', classifier: parts.classifier },
    initializer: parts.classifier_initializer,
  }),

  with_transport(heldout, head={}):: config(heldout, {
    type: 'dg_ot',
    backbone: parts.backbone,
    head: { solver: { epsilon: 0.1 } } + head,
    initializer: { regexes: [['projection.weight', 'orthogonal'], ['projection.bias', 'zero']] },
  }),

  // `split` takes the costs from the context encoder's states and the weights from the aggregator's.
  with_tap(heldout, tap)::
    local head = {
      vectors: { features: parts.encoder_features },
      weights: { features: parts.aggregator_features },
    };
    self.with_transport(heldout, if tap == 'split' then head else {})
    + { model+: { backbone+: { tap: if tap == 'split' then 'joined' else tap } } },
}
