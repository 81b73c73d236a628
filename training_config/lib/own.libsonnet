// Points a config at the domains that `dgot prepare --own` wrote. `file` is the config's own path,
// in the folder `configs` beside them, so it runs from any folder.
function(file, sources)
  local steps = std.split(std.strReplace(file, '\\', '/'), '/');
  local data = std.join('/', steps[:std.length(steps) - 1] + ['..']);
  local files(split) = ['%s/%s/%s.jsonl' % [data, domain, split] for domain in sources];
  local vectors = { token_embedders+: { tokens+: { pretrained_file: data + '/vectors.npz' } } };
  {
    train_data_path: files('train'),
    validation_data_path: files('validation'),
    model+: {
      backbone+: if std.objectHas(super.backbone, 'text_field_embedder') then { text_field_embedder+: vectors } else {},
    },
  }
