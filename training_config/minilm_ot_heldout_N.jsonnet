(import 'lib/encoder.libsonnet').transport(heldout='N')
