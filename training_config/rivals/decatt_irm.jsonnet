(import '../lib/rivals.libsonnet')('irm', transport=false)
