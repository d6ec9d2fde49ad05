"""A faulty detector card is refused with its file, its line and the cause."""

import re

import pytest
from support.simulated import ILD_TEXT, ild, saved

import billfish as bf
from billfish_processors.simulation.card import load_card


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("field: 3.5", "field: 0", "without a field"),
        ("field: 3.5", "field: .nan", "card.field"),
        ("field: 3.5", "feild: 3.5", "Did you mean 'field'"),
        ("radius: 16.3", "radius: 12", "outside the beam pipe"),
        ("radius: 39.5", "radius: 30", "outside the barrel before it, at 37.5"),
        ("radius: 329.6", "radius: 500", "overlaps the main tracker"),
        ("radius: 1835", "radius: 1900", "overlaps the calorimeters"),
        ("material: 0.013", "material: -0.013", "greater than or equal to 0"),
        ("material: 0.013", "material: 1,3", "no parameter '3'"),
        ("z: 170.25", "z: 100", "overlaps the barrel at radius 37.5"),
        ("z: 644.9", "z: 300", "beyond the disc before it"),
        ("inner_radius: 24.2", "inner_radius: 5", "overlaps the beam pipe"),
        ("inner_radius: 190.5", "inner_radius: 400", "outer_radius above its inner_radius"),
        ("z: 2250", "z: 2500", "overlaps the calorimeters"),
        ("resolution: [0.05, 0.4]", "resolution: [0.05, 0]", "main_tracker.resolution"),
        ("  efficiency: 0.98", "  efficiency: 98", "less than or equal to 1"),
        ("min_layer_hits: 4", "min_layer_hits: 2", "greater than or equal to 3"),
    ],
)
def test_one_edit(tmp_path, old, new, cause):
    path = tmp_path / "my card.yaml"
    path.write_text(ILD_TEXT.replace(old, new, 1), "utf-8")
    line = ILD_TEXT[: ILD_TEXT.index(old)].count("\n") + 1
    with pytest.raises(bf.BillfishError, match=f"{re.escape(str(path))}:{line}: .*{cause}"):
        load_card(path)


def test_too_few_layers(tmp_path):
    card = ild() | {"main_tracker": None, "discs": [], "barrels": ild()["barrels"][:2]}
    with pytest.raises(bf.BillfishError, match=r"card.yaml:\d+: too few layers to fit a track"):
        load_card(saved(card, tmp_path))


@pytest.mark.parametrize(("text", "cause"), [("", "is a mapping"), ("field: 2", "is required")])
def test_incomplete_cards(tmp_path, text, cause):
    (tmp_path / "card.yaml").write_text(text)
    with pytest.raises(bf.BillfishError, match=f"card.yaml:1: .*{cause}"):
        load_card(tmp_path / "card.yaml")


def test_an_unknown_name_lists_the_shipped_cards():
    with pytest.raises(bf.BillfishError, match="no such detector card. .*: ild"):
        load_card("idl")


def test_a_card_saved_on_windows_is_the_same(tmp_path):
    path = tmp_path / "détecteur.yaml"
    path.write_text(ILD_TEXT, "utf-8-sig", newline="\r\n")
    assert load_card(path) == load_card("ild")
