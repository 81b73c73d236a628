(import 'lib/paper.libsonnet').bimpm(heldout='Q')
