(import '../lib/distilled.libsonnet').fast
