(import 'lib/paper.libsonnet').bimpm(heldout='N')
