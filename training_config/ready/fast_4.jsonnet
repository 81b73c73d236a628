(import '../lib/distilled.libsonnet').fast_4
