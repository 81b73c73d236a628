(import '../lib/rivals.libsonnet')('coral', transport=true)
