(import '../lib/distilled.libsonnet').fast_3
