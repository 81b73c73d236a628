(import '../minilm_ot_untrained.jsonnet') + { model+: { head+: { length_exponent: 0 } } }
