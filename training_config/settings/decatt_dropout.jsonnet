(import '../decatt_heldout_C.jsonnet') + (import '../lib/paper.libsonnet').decatt_settings.dropout
