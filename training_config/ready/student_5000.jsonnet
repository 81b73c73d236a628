(import '../lib/distilled.libsonnet').rereading(pairs=5000)
