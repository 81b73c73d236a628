"""The models of each study that results/README.md lists."""

from allennlp_dgot.inputs import DOMAIN_LETTERS

FOLDS = len(DOMAIN_LETTERS)
DRAWN = ("decatt", "decatt_ot")
PAPER_DECATT = ("decatt_paper", "decatt_ot_paper")
PAPER_BIMPM = ("bimpm_paper", "bimpm_ot_paper")
# Dropout and Xavier's start both belong to the network, so they are also moved together.
SETTINGS = (
    *("dropout", "xavier", "dropout_xavier"),
    *("adagrad", "own_lengths", "one_unknown", "null_token"),
)
MOVED_SETTINGS = [f"decatt_{setting}{head}" for setting in SETTINGS for head in ("", "_ot")]
# The tuned models train for three epochs. Their curves go on to ten.
LONGER = ("decatt_ten_epochs", "decatt_ten_epochs_ot")
CURVES_DRAW = 1
# float32 is a model's own default, so that config is the benchmark's, and shares its training.
PRECISIONS = {"float32": {}, "bfloat16": {"precision": "bfloat16"}}
RIVALS = [f"decatt_{r}{head}" for r in ("erm", "group_dro", "coral", "irm") for head in ("", "_ot")]
ALIGNING_TAPS = ("bimpm_ot_encoder", "bimpm_ot_joined", "bimpm_ot_split")
TAPS = ("bimpm_ot_aggregator", *ALIGNING_TAPS)
ANCHORS = (
    "bimpm_ot_twins",
    *("bimpm_ot_static", "bimpm_ot_static_untrained"),
    *("bimpm_ot_plus", "bimpm_ot_plus_untrained"),
)
# For each task: its rows in the pool, and its configs.
TASKS = {
    "stsb": ("stsb_train.jsonl", ("stsb", "stsb_ot")),
    "snli": ("nli_snli_train.jsonl", ("snli", "snli_ot", "snli_ot_balanced")),
}
