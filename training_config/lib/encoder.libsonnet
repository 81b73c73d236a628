// Three heads on one pretrained encoder. They share the budget, the optimiser and the tuning: each
// has the better of the learning rates 3e-5 and 1e-4 on the validation splits.
local experiment = import 'experiment.libsonnet';

local minilm = 'sentence-transformers/all-MiniLM-L6-v2';
// Long texts lie closer together than short ones. With this factor a threshold carries over better
// to a domain of another length. It was chosen on the validation splits, and serves both distances.
local length_exponent = 0.15;

local config(heldout, model, learning_rate, callbacks=[]) =
  experiment.config(heldout, model {
    backbone+: { tuning: 'layers', dropout: false },
  }, batch_size=24, epochs=1) + {
    dataset_reader: { type: 'multi_domain', raw_text: true },
    datasets_for_vocab_creation: [],
    validation_data_loader: { batch_size: 512 },
    trainer+: {
      // The head's weights are new, so they take larger steps than the encoder's.
      optimizer: { type: 'adamw', lr: learning_rate, parameter_groups: [[['^head'], { lr: 1e-3 }]] },
      learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
      grad_norm: 1,
      callbacks+: callbacks,
    },
    include_in_archive: [],
  };

local each_text_alone(encoder) = { type: 'transformer', model_name: encoder, pooling: 'published' };

{
  minilm:: minilm,
  granite:: 'ibm-granite/granite-embedding-small-english-r2@2ab6fa8ea2d674564defd37171ae19079b864b33',

  // A classifier on the joined pair, which is a cross-encoder.
  classifier(heldout, encoder=minilm):: config(heldout, {
    type: 'pair_classifier',
    backbone: { type: 'joint_transformer', model_name: encoder, symmetric: true },
    head: { type: 'linear', dropout: 0 },
  }, learning_rate=1e-4),

  cosine(heldout, encoder=minilm):: config(heldout, {
    type: 'pair_classifier',
    backbone: each_text_alone(encoder),
    head: { type: 'cosine', length_exponent: length_exponent },
  }, learning_rate=3e-5, callbacks=['fit_link']),

  // It starts as the untrained distance, in which a word weighs its state's length.
  transport(heldout, encoder=minilm):: config(heldout, {
    type: 'dg_ot',
    backbone: each_text_alone(encoder),
    head: {
      vectors: 'static',
      weights: { bound: 1, prior: 'norm' },
      cost_power: 2,
      solver: { epsilon: 0.05 },
      length_exponent: length_exponent,
      link: 'logistic',
    },
    initializer: { regexes: [['head._weights._logit', 'zero']] },
  }, learning_rate=3e-5, callbacks=['fit_link']),

  // The model before its first step. Only its threshold is fitted.
  untrained(base):: base {
    model+: { backbone+: { tuning: 'frozen' } },
    trainer: { type: 'threshold_only' },
  },
}
