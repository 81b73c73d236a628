(import '../lib/distilled.libsonnet').tiny
