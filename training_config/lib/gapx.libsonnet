// The models of Zhou et al. (2022) at the paper's budget, with QQP as the source.
local experiment = import 'experiment.libsonnet';

local bart = 'facebook/bart-base';
local names = { bert: 'google-bert/bert-base-uncased', roberta: 'FacebookAI/roberta-base', bart: bart };

local on_source(config) = config {
  train_data_path: ['data/gapx/qqp/train.jsonl'],
  validation_data_path: ['data/gapx/qqp/validation.jsonl'],
};

local transformer_config(model) =
  on_source(experiment.config('C', model, batch_size=32, learning_rate=2e-5)) + {
    dataset_reader: { type: 'multi_domain', raw_text: true },
    datasets_for_vocab_creation: [],
    include_in_archive: [],
    trainer+: {
      // The same steps in one pass over memory. AllenNLP passes this key on only for a group.
      optimizer+: { parameter_groups: [[['.'], { fused: true }]] },
      // AllenNLP's check objects to a bias before a normalisation, which transformers have.
      run_confidence_checks: false,
    },
  };

local tuned(type, name) = { type: type, model_name: names[name], tuning: 'full', max_pieces: 84 };
local classifier(name) =
  { type: 'pair_classifier', backbone: tuned('joint_transformer', name), head: 'linear' };

local on_word_vectors(backbone, summary_dim) = on_source(experiment.config('C', {
  type: 'pair_classifier',
  backbone: backbone {
    text_field_embedder: {
      token_embedders: { tokens: experiment.word_vectors() { embedding_dim: 300 } },
    },
  },
  head: {
    type: 'pooled',
    classifier: {
      input_dim: 2 * summary_dim,
      num_layers: 2,
      hidden_dims: [200, 2],
      activations: ['relu', 'linear'],
    },
  },
}, epochs=5));

{
  bow:: on_word_vectors({ type: 'embedding' }, 300),

  bilstm:: on_word_vectors({
    type: 'recurrent',
    encoder: { type: 'lstm', input_size: 300, hidden_size: 150, bidirectional: true },
  }, 300),

  classifier(name):: transformer_config(classifier(name)),

  bert_ep:: transformer_config(
    classifier('bert') { type: 'product_of_experts', bias_backbone: tuned('transformer', 'bert') }
  ),

  // `settings` are keys of the model, such as its rule.
  detector(settings, discriminator='roberta')::
    local generator = { type: 'generator', model_name: bart };
    local config = transformer_config({
      type: 'gapx',
      parts: {
        positive: generator,
        negative: generator,
        distribution: generator { joined: true },
        [if discriminator != null then 'discriminator']: classifier(discriminator),
      },
    } + settings);
    config {
      trainer: {
        type: 'gapx',
        discriminator: config.trainer,
        generator: config.trainer { num_epochs: 5, validation_metric: '-loss', callbacks: [] },
      },
    },

  // Section C.1. This is knowledge of the target, and holds for bart-base only.
  paper_constants:: { paws: 1, qqp: 3, wmt17: 3, pit2015: 5 },

  with_target_labels(count):: self.detector({}) + {
    trainer+: { target_labels: count, target_data_path: 'data/gapx/paws/validation.jsonl' },
  },
}
