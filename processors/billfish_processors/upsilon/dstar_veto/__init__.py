"""The D* veto: B → D X candidates that may be B → D* X with the soft pion missed."""

from billfish_processors.upsilon.dstar_veto.processor import KEYS, DstarVeto

__all__ = ["KEYS", "DstarVeto"]
