(import 'lib/encoder.libsonnet').classifier(heldout='T')
