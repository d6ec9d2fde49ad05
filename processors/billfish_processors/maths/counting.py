"""The start of a count inside a kernel."""

from typing import cast

import numpy as np

#: numba gives a plain 0 a type of its own, and would compile each kernel that gets the count twice.
ZERO = cast(int, np.int64(0))
