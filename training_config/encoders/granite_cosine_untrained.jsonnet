local heads = import '../lib/encoder.libsonnet';
heads.untrained(heads.cosine(heldout='C', encoder=heads.granite))
