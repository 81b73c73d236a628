// The paper's symmetric transport, which cannot tell which text entails the other.
(import '../lib/tasks.libsonnet').snli({})
