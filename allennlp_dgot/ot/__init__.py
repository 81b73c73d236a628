"""Entropic optimal transport for batches of small problems. Needs torch, not AllenNLP."""

from allennlp_dgot.ot._sinkhorn import sinkhorn
from allennlp_dgot.ot._transport import Transport
from allennlp_dgot.ot._unbalanced import UnbalancedTransport, unbalanced_sinkhorn

__all__ = ["Transport", "UnbalancedTransport", "sinkhorn", "unbalanced_sinkhorn"]
