(import 'lib/encoder.libsonnet').classifier(heldout='C')
