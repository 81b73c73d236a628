(import 'lib/paper.libsonnet').bimpm(heldout='C')
