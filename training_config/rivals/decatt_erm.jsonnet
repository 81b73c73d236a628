// The control: the head's own loss, on the rivals' shuffled batches.
(import '../lib/rivals.libsonnet')('head', transport=false)
