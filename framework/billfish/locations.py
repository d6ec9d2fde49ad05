"""Where billfish finds the files it ships, and where it keeps caches."""

import os
from pathlib import Path
from typing import Literal

import platformdirs


def shipped_folder(kind: Literal["steering", "conditions"]) -> Path:
    """A wheel carries these folders inside the package; a checkout has them at its root."""
    package = Path(__file__).parent
    in_wheel = package / "shipped" / kind
    return in_wheel if in_wheel.is_dir() else package.parents[1] / kind


def cache_folder() -> Path:
    """The user's cache, or BILLFISH_CACHE where that is set."""
    return Path(os.environ.get("BILLFISH_CACHE") or platformdirs.user_cache_path("billfish"))
