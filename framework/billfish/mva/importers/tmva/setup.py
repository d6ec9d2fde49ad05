"""What each of TMVA's methods needs beside its weights."""

from typing import NamedTuple

import numpy as np

from billfish.mva.onnx_proto import GraphWriter


class Setup(NamedTuple):
    graph: GraphWriter
    #: The transformed variables, as float32.
    inputs: bytes
    variables: int
    outputs: int
    #: Classification, Multiclass or Regression.
    kind: str
    options: dict[str, str]
    #: These undo the transforms of a regression's targets.
    slope: np.ndarray | float
    shift: np.ndarray | float
