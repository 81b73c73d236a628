(import '../lib/tasks.libsonnet').snli()
