(import 'lib/encoder.libsonnet').classifier(heldout='Q')
