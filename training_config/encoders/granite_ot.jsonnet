local heads = import '../lib/encoder.libsonnet';
heads.transport(heldout='C', encoder=heads.granite)
