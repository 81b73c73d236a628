(import 'lib/encoder.libsonnet').transport(heldout='T')
