(import 'lib/encoder.libsonnet').transport(heldout='Q')
