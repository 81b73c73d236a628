(import 'lib/paper.libsonnet').decatt(heldout='Q')
