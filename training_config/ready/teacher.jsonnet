(import '../lib/distilled.libsonnet').teacher
