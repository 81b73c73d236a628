// What bimpm_ot_plus owes to its design alone.
(import '../bimpm_ot_plus_heldout_C.jsonnet') + { trainer: { type: 'threshold_only' } }
