"""How the ready models are made: pairs, their teacher's scores, training and export."""

from recipes._runs import trained

__all__ = ["trained"]
