(import '../lib/distilled.libsonnet').accurate_3
