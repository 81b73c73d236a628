"""The HTTP service, and the review page on top of it. Nothing here needs torch."""

from allennlp_dgot.web._guard import Access
from allennlp_dgot.web._labels import read_labels
from allennlp_dgot.web._open import open_source
from allennlp_dgot.web._page import create_review_app
from allennlp_dgot.web._review import Review
from allennlp_dgot.web._server import address_of, listen, run_app
from allennlp_dgot.web._service import create_app

__all__ = [
    "Access",
    "Review",
    "address_of",
    "create_app",
    "create_review_app",
    "listen",
    "open_source",
    "read_labels",
    "run_app",
]
