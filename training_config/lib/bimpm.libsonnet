// BiMPM at the sizes, and with the initialisation, of allennlp-models' own configuration.
// `word_embedder` gives `word_dim` numbers for the `tokens` indexer, which the caller adds.
function(word_embedder, word_dim, dropout=0.1)
  local perspectives = 10;
  local character_dim = 20;
  local character_state = 50;
  local encoder_state = 200;
  local aggregator_state = 100;

  local token_dim = word_dim + 2 * character_state;
  // Each matcher pools the plain cosine and every perspective by maximum and by mean, then matches
  // against two attentive vectors. All but the word matcher also match against the final state.
  local features = (5 * 4 + 4) * (perspectives + 1);

  local both_ways(type, input_size, hidden_size) =
    { type: type, input_size: input_size, hidden_size: hidden_size, bidirectional: true };
  local matcher(hidden_dim, is_forward) =
    { hidden_dim: hidden_dim, is_forward: is_forward, num_perspectives: perspectives };

  {
    token_indexers: { token_characters: { type: 'characters', min_padding_length: 1 } },

    backbone: {
      type: 'bimpm',
      text_field_embedder: {
        token_embedders: {
          tokens: word_embedder,
          token_characters: {
            type: 'character_encoding',
            embedding: {
              embedding_dim: character_dim,
              vocab_namespace: 'token_characters',
              padding_index: 0,
            },
            encoder: both_ways('gru', character_dim, character_state),
          },
        },
      },
      matcher_word: matcher(token_dim, true) { with_full_match: false },
      encoder1: both_ways('lstm', token_dim, encoder_state),
      matcher_forward1: matcher(encoder_state, true),
      matcher_backward1: matcher(encoder_state, false),
      encoder2: both_ways('lstm', 2 * encoder_state, encoder_state),
      matcher_forward2: matcher(encoder_state, true),
      matcher_backward2: matcher(encoder_state, false),
      aggregator: both_ways('lstm', features, aggregator_state) { num_layers: 2, dropout: dropout },
      dropout: dropout,
      // The matchers already start from Kaiming's normal distribution.
      initializer: {
        regexes: [['weight_ih', 'xavier_normal'], ['weight_hh', 'orthogonal'], ['bias', 'zero']],
      },
    },

    // The embedder joins its parts in the order of their names, so the characters come first.
    word_features: [2 * character_state, token_dim],

    // Where each part lies in a token state under `tap: 'joined'`.
    encoder_features: [0, 4 * encoder_state],
    aggregator_features: [4 * encoder_state, 4 * encoder_state + 2 * aggregator_state],

    classifier: {
      input_dim: 4 * aggregator_state,
      num_layers: 2,
      hidden_dims: [200, 2],
      activations: ['relu', 'linear'],
      dropout: [dropout, 0],
    },

    // For the model that holds `classifier`.
    classifier_initializer: {
      regexes: [['classifier.*weight', 'xavier_normal'], ['classifier.*bias', 'zero']],
    },
  }
