(import '../minilm_cosine_untrained.jsonnet') + { model+: { head+: { length_exponent: 0 } } }
