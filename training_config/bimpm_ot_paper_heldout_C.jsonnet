(import 'lib/paper.libsonnet').bimpm_ot(heldout='C')
