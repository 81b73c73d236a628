(import '../lib/rivals.libsonnet')('group_dro', transport=false)
