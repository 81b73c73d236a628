// BiMPM under transport heads that keep equal words aligned while the network trains. They depart
// from the paper. docs/results.md compares them on the four validation splits.
local models = import 'bimpm_models.libsonnet';
local plus = import 'plus.libsonnet';

// The heads' word vectors are the frozen ones, without the learned encoding of the characters.
local base(heldout) = models.with_tap(heldout, 'split') + {
  model+: { backbone+: { word_features: models.parts.word_features } },
  trainer+: { num_epochs: 1 },
};

{
  // The head of decatt_ot_plus, in which three quarters of a cost come from the word vectors.
  anchored(heldout):: base(heldout) + plus,

  // All of a cost comes from the word vectors, and BiMPM learns only the words' weights.
  static(heldout):: self.anchored(heldout) + {
    model+: {
      backbone+: { tap: 'aggregator' },
      head+: { vectors: 'static', weights+: { features:: null, bound: 1 } },
      initializer: { regexes: [['_logit.weight', 'zero']] },
    },
  },

  // The paper's costs and solver, with a learned link and a loss that keeps twin words together.
  twins(heldout):: base(heldout) + {
    model+: { head+: { link: 'logistic', twin_penalty: 1 } },
  },
}
