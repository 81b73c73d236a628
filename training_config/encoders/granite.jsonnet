local heads = import '../lib/encoder.libsonnet';
heads.classifier(heldout='C', encoder=heads.granite)
