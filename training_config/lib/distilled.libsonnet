// The recipes of the ready models. `make ready` writes their data to data/ready, and trains them.
// docs/ready.md says how the designs were chosen.
local experiment = import 'experiment.libsonnet';

local minilm = 'allennlp_dgot/all-MiniLM-L6-v2';
local frozen(name) = { type: 'transformer', model_name: name, int8: true };

// Exact checks, for differences that no encoder sees reliably.
local checks = {
  digits: { type: 'digits', weight: 0.6, reach: 20 },
  serial_number: { type: 'digits', weight: 4, reach: 1 },
  word_order: { type: 'word_order', weight: 2.6, reach: 3 },
};
local english = checks {
  cosine: { type: 'cosine', weight: 3 },
  transport: { type: 'transport', weight: 2 },
  length: { type: 'length', weight: 0.6 },
  foreign: { type: 'foreign', weight: 12 },
};
local judgement(judge, weight, midpoint) =
  { type: 'judgement', judge: judge, surprisal: true, weight: weight, midpoint: midpoint };

local config(backbone, terms) = experiment.config('C', {
  type: 'dg_ot',
  backbone: { type: 'judged', nfkc: true, judges: {} } + backbone,
  head: {
    vectors: 'static',
    weights: 'norm',
    cost_power: 3,
    solver: { type: 'relaxed', epsilon: 0.0005 },
    terms: terms,
    link: { type: 'logistic', slope: 1.2, midpoint: 4.75 },
  },
}) + {
  dataset_reader: { type: 'multi_domain', raw_text: true },
  validation_dataset_reader: { type: 'multi_domain', raw_text: true },
  train_data_path: 'data/ready/labelled.jsonl',
  validation_data_path: 'data/ready/held_out.jsonl',
  datasets_for_vocab_creation: [],
  data_loader: { batch_size: 512 },
  validation_data_loader: { batch_size: 512 },
  trainer: { type: 'fit_terms', penalty: 1 },
  include_in_archive: [],
};

// One pass over the teacher's scores.
local taught(config) = config {
  dataset_reader+: { soft_labels: true },
  train_data_path: 'data/ready/taught.jsonl',
  model+: {
    loss: 'distillation',
    head+: { weights: { bound: 1, prior: 'norm' } },
    initializer: { regexes: [['head._weights._logit', 'zero']] },
  },
  data_loader: { batch_sampler: { type: 'pair_bucket', batch_size: 64, padding_noise: 0.1 } },
  trainer: {
    optimizer: { type: 'adam', lr: 2e-3, parameter_groups: [[['^head'], { fused: true }]] },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.05 },
    num_epochs: 1,
    grad_norm: 1,
    callbacks: ['fit_threshold'],
    run_confidence_checks: false,
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_seconds: 300 },
  },
};

// A model as it ships: it reads whole texts, checks signs, and has its link fitted on people's labels.
local shipped(backbone, terms) = config(
  backbone {
    backbone+: { whole_texts: true },
    judges: std.mapWithKey(function(_, judge) judge { whole_texts: true }, backbone.judges),
  },
  terms { signs: { type: 'signs', weight: 5, reach: 8 } },
) + { trainer+: { penalty: 10, label_smoothing: 0.05 } };

// With those of a student's parameters that match `taken`.
local from(student, run, taken) = { model+: {
  head+: { weights: student.model.head.weights, link: student.model.head.link },
  initializer: {
    regexes: [[taken, { type: 'pretrained', weights_file_path: 'runs/ready/%s/best.th' % run }]],
  },
} };

local mpnet = { type: 'bi_encoder', model_name: 'sentence-transformers/all-mpnet-base-v2', int8: true };
local large_models = {
  backbone: frozen(minilm),
  judges: {
    similarity: { model_name: 'cross-encoder/stsb-roberta-base', int8: true },
    entailment: {
      model_name: 'MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli',
      label: 'entailment',
      against: 'contradiction',
      both_ways: true,
      settled_below: -2,
      int8: true,
    },
  },
  min_cosine: 0.3,
  otherwise: { similarity: -2, entailment: -3 },
};

// The small cross-encoders. Each of their outputs is a judgement.
local reader_3 = {
  model_name: 'allennlp_dgot/reader_3',
  int8: true,
  max_pieces: 256,
  separate_outputs: true,
  by_sentences: true,
};
local unread = { similarity: -0.7, entailment: -1.5, sameness: -3.5 };
local reader_4 = reader_3 { model_name: 'allennlp_dgot/reader_4' };
// The mean judgements of validation pairs whose cosine is under 0.3.
local unread_4 = { similarity: -1.3, entailment: -3, same_matter: -2.7, sameness: -4 };
local large_judges = {
  stsb: large_models.judges.similarity { by_sentences: true },
  nli: large_models.judges.entailment { by_sentences: true },
};
local unread_by_large = { stsb: -2, nli: -3 };

// The weights here are where the fit starts. The penalty only keeps those of rare terms finite.
local weighed(backbone, terms, pairs='weighed') = shipped(backbone {
  backbone: frozen(minilm),
  standard_values: true,
}, english {
  numbers: { type: 'numbers', weight: 1, reach: 8 },
  detail: { type: 'detail', judge: 'sameness', midpoint: -1.5, weight: 3 },
} + terms) + {
  train_data_path: 'data/ready/%s.jsonl' % pairs,
  validation_data_path: self.train_data_path,
  trainer+: { penalty: 0.002, label_smoothing: 0.02 },
};

// This cross-encoder has learned the grades of near pairs, and reads numbers well enough to replace
// the terms that are left out here.
local graded(backbone, terms) = weighed(backbone { min_cosine: 0.3 }, {
  digits:: null,
  length:: null,
  numbers:: null,
} + terms, 'weighed_by_grades') + { model+: { head+: { strict_judge: 'sameness' } } };

{
  fast_3:: weighed({ judges: { reader: reader_3 }, min_cosine: 0.5, otherwise: unread }, {
    similarity: judgement('similarity', 1, 0),
    entailment: judgement('entailment', 0.3, -1),
    contradiction: judgement('entailment', 1, 0) { type: 'detail' },
  }),

  accurate_3:: weighed({
    judges: large_judges { reader: reader_3, mpnet: mpnet },
    min_cosine: 0.3,
    otherwise: unread + unread_by_large { mpnet: -1 },
  }, {
    cosine+: { weight: 1 },
    mpnet: { type: 'judgement', judge: 'mpnet', weight: 4 },
    similarity: judgement('stsb', 1, 1),
    entailment: judgement('nli', 0.2, 6),
    contradiction: judgement('nli', 0.3, 0) { type: 'detail' },
    detail+: { length_exponent: 0.5 },
  }, 'weighed_strictly'),

  fast_4:: graded({ judges: { reader: reader_4 }, otherwise: unread_4 }, {
    similarity: judgement('similarity', 1, 0),
    entailment: judgement('entailment', 0.3, -1),
    same_matter: judgement('same_matter', 0.6, 2),
    detail+: { weight: 1 },
  }),

  // The near pairs alone would halve the weight of similarity, which helps most on other domains.
  // So a higher penalty holds the weights near these, which were chosen on validation pairs.
  // Once they are fitted, the recipe adds the keys that leave the large judges only doubtful pairs.
  accurate_4:: graded({
    judges: large_judges { reader: reader_4 },
    otherwise: unread_4 + unread_by_large,
  }, {
    cosine+: { weight: 6.5 },
    transport+: { weight: 1.3 },
    similarity: judgement('stsb', 1.2, 1),
    entailment: judgement('nli', 0.26, 6),
    same_matter: judgement('same_matter', 0.9, 2),
  }) + { trainer+: { penalty: 0.1 } },

  // Labels the pairs that the head of multilingual learns.
  teacher:: config(large_models, english {
    similarity: judgement('similarity', 1.2, 1),
    entailment: judgement('entailment', 0.14, 6),
    // Where the wording is close, similarity says little and entailment decides.
    difference: judgement('entailment', 0.7, 0) { within: 0.12 },
  }),

  // Only the head is taught, in English; the encoder gives all its languages one space.
  multilingual_student:: taught(config({
    backbone: frozen('sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2') {
      split_unspaced: true,
    },
  }, checks {
    cosine: { type: 'cosine', weight: 6 },
    transport: { type: 'transport', weight: 10 },
    length: { type: 'length', weight: 0.3 },
  })) { model+: { precision: 'float32', head+: { link+: { slope: 0.8, midpoint: 6.5 } } } },

  multilingual::
    local student = self.multilingual_student;
    shipped(student.model.backbone, student.model.head.terms)
    + from(student, 'multilingual_student', '^head(?!.terms.signs)'),

  // Static vectors see neither a negation nor which number stands where, so exact checks do.
  tiny:: shipped({ backbone: frozen('allennlp_dgot/static'), judges: {} }, english {
    cosine+: { weight: 6 },
    transport+: { weight: 4 },
    digits+: { weight: 3 },
    word_order+: { weight: 4 },
    numbers: { type: 'numbers', weight: 9, reach: 4 },
    negation: { type: 'negation', weight: 16, reach: 4 },
  }) + { model+: { head+: { terms+: { signs+: { weight: 9 } } } }, trainer+: { penalty: 0.2 } },
}
