"""The four corpora: their files, their publishers' addresses and the sizes of their splits."""

from dataclasses import dataclass
from typing import Optional

from allennlp_dgot.corpora._draw import Sizes

# Table 2 of Shen and Lam (2021).
BALANCED_SIZES: Sizes = {"train": (2500, 2500), "validation": (500, 500), "test": (600, 600)}
_MRPC_SIZES: Sizes = {"train": (1323, 2753), "validation": (250, 250), "test": (300, 300)}


@dataclass(frozen=True)
class Download:
    url: str
    sha256: Optional[str] = None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Part:
    """One file of a corpus: the publisher's name for it, then those of other editions."""

    names: tuple[str, ...]
    # Without debatable and empty pairs, and those past the corpus's `id_limit`.
    pairs: int


@dataclass(frozen=True)
class Corpus:
    name: str
    parts: tuple[Part, ...]
    downloads: tuple[Download, ...]
    sizes: Sizes
    has_ids: bool
    id_limit: Optional[int] = None


_SENTEVAL = "https://dl.fbaipublicfiles.com/senteval/senteval_data"
_GITHUB = "https://raw.githubusercontent.com"
_PIT2015 = f"{_GITHUB}/cocoxu/SemEval-PIT2015/310bec1f90f0ce3b6cc115051140e34c462d9110"
_PARADE = f"{_GITHUB}/heyunh2015/PARADE_dataset/ee0daf026a79f3285c27be8f933393fdadbf3533"

CATALOGUE = (
    Corpus(
        "mrpc",
        (Part(("msr_paraphrase_train.txt",), 4076), Part(("msr_paraphrase_test.txt",), 1725)),
        (
            Download(
                f"{_SENTEVAL}/msr_paraphrase_train.txt",
                "60a9b09084528f0673eedee2b69cb941920f0b8cd0eeccefc464a98768457f89",
            ),
            Download(
                f"{_SENTEVAL}/msr_paraphrase_test.txt",
                "a04e271090879aaba6423d65b94950c089298587d9c084bf9cd7439bd785f784",
            ),
        ),
        _MRPC_SIZES,
        has_ids=True,
    ),
    Corpus(
        "pit2015",
        (
            Part(("train.data", "train.csv"), 11530),
            Part(("dev.data",), 4142),
            Part(("test.data",), 838),
        ),
        (Download(f"{_PIT2015}/data/SemEval-PIT2015-github.zip"),),
        BALANCED_SIZES,
        has_ids=False,
    ),
    Corpus(
        "qqp",
        (Part(("quora_duplicate_questions.tsv", "questions.csv", "train.csv"), 149999),),
        (
            Download(
                "https://qim.fs.quoracdn.net/quora_duplicate_questions.tsv",
                "b3350dbb1d98db1f5abca85d736ba514bf4da253fae53939303d79fe921ec7c8",
            ),
        ),
        BALANCED_SIZES,
        has_ids=True,
        id_limit=150_000,
    ),
    Corpus(
        "parade",
        (
            Part(("PARADE_train.txt",), 7550),
            Part(("PARADE_validation.txt",), 1275),
            Part(("PARADE_test.txt",), 1357),
        ),
        (
            Download(
                f"{_PARADE}/PARADE_train.txt",
                "c763561a7e6e2ec2b127b023ff9e4e0134dcdd3320f77da14dad426308cc5ddb",
            ),
            Download(
                f"{_PARADE}/PARADE_validation.txt",
                "7bbe251519a256c30e2bab86b90adeee2e3dc0254e99b0df95f679f8b2bb6a49",
            ),
            Download(
                f"{_PARADE}/PARADE_test.txt",
                "d443bfb378dc4ac81d1333657a49ce1d4256e8f477b662ff55323b45b6f73250",
            ),
        ),
        BALANCED_SIZES,
        has_ids=False,
    ),
)

_GLOVE_ON_HUB = (
    "https://huggingface.co/stanfordnlp/glove/resolve/1db2080b2d94def6e5b0386a523102f9d8849e9d"
)
# The sources of GloVe 840B, in the order in which they are tried. The first is allennlp-models'.
GLOVE = (
    Download("https://allennlp.s3.amazonaws.com/datasets/glove/glove.840B.300d.txt.gz"),
    Download(
        f"{_GLOVE_ON_HUB}/glove.840B.300d.zip",
        "f47355dd5b267bd10f08671e513790690233c76a9ffd73aa915d78f894a8912e",
    ),
)
GLOVE_NAME = "glove.840B.300d"
# The rows and dimensions that are kept of it. The first source's checksum is not known.
GLOVE_SHAPE = (350_000, 300)
