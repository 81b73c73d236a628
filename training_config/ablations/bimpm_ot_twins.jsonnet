// A learned link, and a loss that keeps twin words together.
(import '../lib/bimpm_plus.libsonnet').twins('C')
