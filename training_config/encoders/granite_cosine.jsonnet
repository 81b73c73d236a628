local heads = import '../lib/encoder.libsonnet';
heads.cosine(heldout='C', encoder=heads.granite)
