(import '../lib/distilled.libsonnet').accurate_4
