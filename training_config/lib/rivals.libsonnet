// DecAtt under a loss over the source domains. The settings are the losses' defaults, untuned.
local decatt = import 'decatt.libsonnet';

function(loss, transport)
  (if transport then decatt.with_transport('C') else decatt.baseline('C')) + {
    model+: { loss: loss },
    // Batches of like length would seldom hold tweets beside news.
    data_loader: { batch_size: 64, shuffle: true },
  }
