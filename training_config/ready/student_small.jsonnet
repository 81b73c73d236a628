local distilled = import '../lib/distilled.libsonnet';
distilled.rereading(pairs=15000)
