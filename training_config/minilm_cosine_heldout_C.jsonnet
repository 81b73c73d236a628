(import 'lib/encoder.libsonnet').cosine(heldout='C')
