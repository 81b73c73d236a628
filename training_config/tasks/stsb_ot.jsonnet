(import '../lib/tasks.libsonnet').stsb({})
