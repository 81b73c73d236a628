// The four models at the paper's settings. Shen and Lam (2021) took allennlp-models' DecAtt and
// BiMPM, so these follow that library's configs wherever the paper is silent. docs/models.md lists
// what still departs from them.
local bimpm = import 'bimpm.libsonnet';
local decatt = import 'decatt.libsonnet';
local experiment = import 'experiment.libsonnet';

// allennlp-models clips each gradient's value, not their norm.
local with_optimizer(optimizer) = { trainer+: { optimizer: optimizer, grad_norm:: null, grad_clipping: 5 } };

// The paper selects on validation F1.
local with_stopping(epochs, patience) = {
  trainer+: { num_epochs: epochs, patience: patience, validation_metric: '+f1' },
};

local with_embedder(keys) = {
  model+: { backbone+: { text_field_embedder+: { token_embedders+: { tokens+: keys } } } },
};

// DecAtt can align a word with this token when the other text has nothing like it.
local null_token = '@@NULL@@';

// Each of these moves one setting of the tuned DecAtt to the paper's. Together with the stopping
// rule, they are the whole difference.
local decatt_settings = {
  dropout: {
    model+: {
      backbone+: { attend_feedforward+: { dropout: 0.2 }, compare_feedforward+: { dropout: 0.2 } },
      head+: if super.type == 'dg_ot' then {} else { classifier+: { dropout: [0.2, 0] } },
    },
  },
  xavier: {
    model+: { initializer: { regexes: [['(projection|linear_layers).*weight', 'xavier_normal']] } },
  },
  adagrad: with_optimizer({ type: 'adagrad' }),
  own_lengths: with_embedder({ length: null }),
  one_unknown: with_embedder({ share_unknown: true }),
  null_token: with_embedder({ special_tokens: [null_token] }) + {
    dataset_reader+: { tokenizer: { type: 'english_words', end_tokens: [null_token] } },
  },
};

local with_all_settings(tuned) =
  std.foldl(function(config, name) config + decatt_settings[name], std.objectFields(decatt_settings), tuned)
  + with_stopping(epochs=140, patience=20);

// The vectors keep their own lengths, and all unknown words share one.
local word_vectors = experiment.word_vectors(length=null) { share_unknown: true };
local word_dim = 300;
local bimpm_parts = bimpm(word_vectors { embedding_dim: word_dim }, word_dim, dropout=0.1);
local cased_indexers = bimpm_parts.token_indexers { tokens: { type: 'word_keys' } };

local bimpm_config(heldout, model) =
  experiment.config(heldout, model { backbone: bimpm_parts.backbone }, cased_indexers, batch_size=32)
  + with_optimizer({ type: 'adam', lr: 5e-4 })
  + with_stopping(epochs=40, patience=10);

{
  decatt(heldout):: with_all_settings(decatt.baseline(heldout)),

  decatt_ot(heldout):: with_all_settings(decatt.with_transport(heldout)),

  decatt_settings:: decatt_settings,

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
