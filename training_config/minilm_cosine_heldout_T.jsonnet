(import 'lib/encoder.libsonnet').cosine(heldout='T')
