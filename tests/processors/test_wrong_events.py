"""A shipped steering that is given another experiment's events says which it takes."""

from pathlib import Path

import pytest

import billfish as bf

Z_DECAYS = Path(__file__).parents[2] / "examples" / "z-events.root"


@pytest.mark.parametrize(
    ("steering", "source"),
    [("mode-selector", "simulate-upsilon"), ("electron-id", "simulate-electrons")],
)
def test_the_refusal_names_the_simulation_that_fits(steering, source):
    with pytest.raises(bf.BillfishError, match=source) as caught:
        bf.run(steering, Z_DECAYS)
    assert "Choose from" not in str(caught.value)
