(import '../lib/distilled.libsonnet').rereading(pairs=1500)
