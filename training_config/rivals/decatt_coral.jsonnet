(import '../lib/rivals.libsonnet')('coral', transport=false)
