(import '../lib/distilled.libsonnet').multilingual
