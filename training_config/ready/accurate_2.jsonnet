(import '../lib/distilled.libsonnet').accurate
