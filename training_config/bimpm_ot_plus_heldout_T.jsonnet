(import 'lib/bimpm_plus.libsonnet').anchored(heldout='T')
