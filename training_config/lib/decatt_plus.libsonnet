// DecAtt under the head of plus.libsonnet, trained briefly and gently.
local decatt = import 'decatt.libsonnet';
local plus = import 'plus.libsonnet';

function(heldout)
  decatt.with_transport(heldout) + plus + { trainer+: { num_epochs: 1, optimizer+: { lr: 1e-4 } } }
