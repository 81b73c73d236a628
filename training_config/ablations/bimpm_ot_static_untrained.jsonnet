// What bimpm_ot_static owes to its design alone.
(import 'bimpm_ot_static.jsonnet') + { trainer: { type: 'threshold_only' } }
