(import '../lib/rivals.libsonnet')('group_dro', transport=true)
