(import 'lib/paper.libsonnet').decatt(heldout='N')
