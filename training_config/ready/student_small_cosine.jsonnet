local distilled = import '../lib/distilled.libsonnet';
distilled.with_cosine_head(distilled.rereading(pairs=15000))
