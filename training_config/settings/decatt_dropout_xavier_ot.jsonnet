(import 'decatt_dropout_ot.jsonnet') + (import '../lib/paper.libsonnet').decatt_settings.xavier
