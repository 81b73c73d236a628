(import '../lib/distilled.libsonnet').rereading()
