from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of reference files beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return SHARED
