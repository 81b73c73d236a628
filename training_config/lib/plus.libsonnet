// Added to a `dg_ot` config, this makes its head start as a good untrained distance, from which it
// may stray little. One design for all folds, chosen on the four validation splits; see docs/results.md.
{
  model+: {
    head+: {
      vectors+: { type: 'mixed', context_share: 0.25 },
      weights+: { bound: 0.5, prior: { type: 'norm', power: 3 } },
      cost: { sharpness: 2 },
      solver: { type: 'relaxed', epsilon: 0.03 },
      length_exponent: 0.45,
      link: { type: 'logistic', slope: 4, midpoint: 1.2 },
    },
    rank_within_domains: true,
    // The prior weights need the vectors' own lengths.
    backbone+: { text_field_embedder+: { token_embedders+: { tokens+: { length: null } } } },
  },
}
