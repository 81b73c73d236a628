(import 'lib/encoder.libsonnet').cosine(heldout='N')
