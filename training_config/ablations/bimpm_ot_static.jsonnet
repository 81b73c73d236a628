// The costs of the word vectors alone, under weights that BiMPM learns.
(import '../lib/bimpm_plus.libsonnet').static('C')
