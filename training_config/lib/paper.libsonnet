// The four models at the paper's settings. Shen and Lam (2021) took allennlp-models' DecAtt and
// BiMPM, so these follow that library's configs wherever the paper is silent. docs/results.md lists
// what still departs from them.
local bimpm = import 'bimpm.libsonnet';
local decatt = import 'decatt.libsonnet';
local experiment = import 'experiment.libsonnet';

// The vectors keep their own lengths, and all unknown words share one.
local word_vectors = experiment.word_vectors(length=null) { share_unknown: true };

// The paper selects on validation F1. allennlp-models clips each gradient's value, not their norm.
local trainer(optimizer, epochs, patience) = {
  trainer+: {
    optimizer: optimizer,
    num_epochs: epochs,
    patience: patience,
    grad_norm:: null,
    grad_clipping: 5,
    validation_metric: '+f1',
  },
};

// DecAtt can align a word with this token when the other text has nothing like it.
local null_token = '@@NULL@@';

local decatt_settings = trainer({ type: 'adagrad' }, epochs=140, patience=20) {
  dataset_reader+: { tokenizer: { type: 'english_words', end_tokens: [null_token] } },
  model+: {
    backbone+: {
      text_field_embedder: {
        token_embedders: { tokens: word_vectors { special_tokens: [null_token] } },
      },
      attend_feedforward+: { dropout: 0.2 },
      compare_feedforward+: { dropout: 0.2 },
    },
    initializer: { regexes: [['(projection|linear_layers).*weight', 'xavier_normal']] },
  },
};

local word_dim = 300;
local bimpm_parts = bimpm(word_vectors { embedding_dim: word_dim }, word_dim, dropout=0.1);
local cased_indexers = bimpm_parts.token_indexers { tokens: { type: 'word_keys' } };

local bimpm_config(heldout, model) =
  experiment.config(heldout, model { backbone: bimpm_parts.backbone }, cased_indexers, batch_size=32)
  + trainer({ type: 'adam', lr: 5e-4 }, epochs=40, patience=10);

{
  decatt(heldout)::
    decatt.baseline(heldout) + decatt_settings
    + { model+: { head+: { classifier+: { dropout: [0.2, 0] } } } },

  decatt_ot(heldout):: decatt.with_transport(heldout) + decatt_settings,

  bimpm(heldout):: bimpm_config(heldout, {
    type: 'pair_classifier',
    head: { type: 'pooled', classifier: bimpm_parts.classifier },
    initializer: bimpm_parts.classifier_initializer,
  }),

  // The paper replaces only the output layer, so the head reads the aggregator's states.
  bimpm_ot(heldout):: bimpm_config(heldout, {
    type: 'dg_ot',
    head: { solver: { epsilon: 0.1 } },
    initializer: { regexes: [['projection.weight', 'xavier_normal'], ['projection.bias', 'zero']] },
  }),
}
