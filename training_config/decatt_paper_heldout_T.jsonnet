(import 'lib/paper.libsonnet').decatt(heldout='T')
