// DecAtt on graded similarity and on entailment, with the publishers' files in data/tasks.
local decatt = import 'decatt.libsonnet';

// Without a `head` the model is the pooled baseline.
local config(reader, train, validation, metric, epochs, head) =
  (if head == null then decatt.baseline('C') else decatt.with_transport('C', head)) + {
    dataset_reader+: { type: reader },
    train_data_path: 'data/tasks/' + train,
    validation_data_path: 'data/tasks/' + validation,
    trainer+: { num_epochs: epochs, validation_metric: '+' + metric },
  };

{
  stsb(head=null):: config('stsb', 'sts-train.csv', 'sts-dev.csv', 'spearman', 6, head),
  snli(head=null):: config('nli', 'snli_1.0_train.jsonl', 'snli_1.0_dev.jsonl', 'accuracy', 4, head),
}
