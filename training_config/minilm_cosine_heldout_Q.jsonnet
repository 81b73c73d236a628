(import 'lib/encoder.libsonnet').cosine(heldout='Q')
