(import 'lib/paper.libsonnet').bimpm(heldout='T')
