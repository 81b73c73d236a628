(import 'lib/paper.libsonnet').decatt(heldout='C')
