(import '../lib/distilled.libsonnet').multilingual_student
