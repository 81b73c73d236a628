(import 'decatt_dropout.jsonnet') + (import '../lib/paper.libsonnet').decatt_settings.xavier
