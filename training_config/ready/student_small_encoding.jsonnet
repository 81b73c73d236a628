local distilled = import '../lib/distilled.libsonnet';
distilled.encoding(pairs=15000)
