(import 'lib/encoder.libsonnet').classifier(heldout='N')
