(import '../decatt_heldout_C.jsonnet') + { trainer+: { num_epochs: 10 } }
