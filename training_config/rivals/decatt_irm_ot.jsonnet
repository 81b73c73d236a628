(import '../lib/rivals.libsonnet')('irm', transport=true)
