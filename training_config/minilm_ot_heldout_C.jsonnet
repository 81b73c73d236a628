(import 'lib/encoder.libsonnet').transport(heldout='C')
