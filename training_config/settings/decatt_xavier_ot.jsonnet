(import '../decatt_ot_heldout_C.jsonnet') + (import '../lib/paper.libsonnet').decatt_settings.xavier
