local heads = import '../lib/encoder.libsonnet';
heads.untrained(heads.transport(heldout='C', encoder=heads.granite))
