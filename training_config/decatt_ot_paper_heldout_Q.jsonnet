(import 'lib/paper.libsonnet').decatt_ot(heldout='Q')
