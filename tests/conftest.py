from pathlib import Path

import pytest

import billfish.mva  # noqa: F401  (turns onnxruntime's telemetry off before any test imports it)

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of reference files beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def _own_conditions_database(tmp_path_factory):
    """No test may see or change the user's globaltags."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BILLFISH_CONDITIONS_DB", str(tmp_path_factory.mktemp("user") / "tags.db"))
        yield
