"""The HTTP service, and the review page on top of it. Nothing here needs torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from allennlp_dgot.web._columns import ColumnChoice
    from allennlp_dgot.web._guard import Access
    from allennlp_dgot.web._open import open_source
    from allennlp_dgot.web._page import create_review_app
    from allennlp_dgot.web._review import Review
    from allennlp_dgot.web._server import address_of, listen, run_app
    from allennlp_dgot.web._service import create_app

__all__ = [
    "Access",
    "ColumnChoice",
    "Review",
    "address_of",
    "create_app",
    "create_review_app",
    "listen",
    "open_source",
    "run_app",
]
# Imported on use: --include-package imports this package, also where FastAPI cannot be installed.
_MODULES = {
    "Access": "_guard",
    "ColumnChoice": "_columns",
    "Review": "_review",
    "address_of": "_server",
    "create_app": "_service",
    "create_review_app": "_page",
    "listen": "_server",
    "open_source": "_open",
    "run_app": "_server",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
