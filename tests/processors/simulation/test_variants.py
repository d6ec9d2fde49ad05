"""Cards that name a base."""

import pytest

import billfish as bf
from billfish_processors.simulation.card import load_card
from billfish_processors.simulation.recorded import record_of


def card_of(folder, text, name="mine.yaml"):
    (folder / name).write_text(text, "utf-8")
    return load_card(folder / name)


def test_a_variant_changes_only_what_it_names(tmp_path):
    card_of(tmp_path, "base: ild\nbeam_pipe: {radius: 12}", "first.yaml")
    card = card_of(tmp_path, "base: first.yaml\nbarrels: {1: {radius: 15}}")
    expected = load_card("ild").model_dump()
    expected["beam_pipe"]["radius"], expected["barrels"][0]["radius"] = 12, 15
    assert card.model_dump() == expected


def test_layers_are_added_and_removed_by_number(tmp_path):
    text = """
        base: ild
        barrels:
          2.5: {radius: 30, half_length: 60, material: 0.001}
          0: {radius: 15, half_length: 60, material: 0.001}
          3: null
    """
    radii = [barrel.radius for barrel in card_of(tmp_path, text).barrels]
    assert radii[:5] == [15, 16.3, 18.3, 30, 39.5]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (
            "barrels:\n  3: {radius: 36}\n  1: {radius: 25}",
            4,
            "outside the barrel before it, at 25",
        ),
        ("field: 3\nbeam_pipe: {radius: 20}", 3, "outside the beam pipe"),
        ("barrels:\n  1: {radius: 15}\n  2: {material: -0.001}", 4, "greater than or equal to 0"),
        ("barrels:\n  3: {half_length: 200}", 2, "overlaps the barrel at radius 37.5"),
        ("barrels: []\ndiscs: []\nmain_tracker: null", 2, "too few layers"),
        ("barrels:\n  first: {radius: 15}", 3, "no such number"),
        ("barrels:\n  99: null", 3, "no 99 to remove"),
        ("barrels:\n  99: {radius: 1840}", 3, "is required"),
        ("beam_spot: {position: [20, 0, 0]}", 2, "outside the beam pipe"),
    ],
)
def test_a_fault_is_placed_in_the_variant(tmp_path, text, line, cause):
    with pytest.raises(bf.BillfishError, match=f"mine.yaml:{line}: .*{cause}"):
        card_of(tmp_path, f"base: ild\n{text}")


@pytest.mark.parametrize(
    ("base", "cause"),
    [("mine.yaml", "8 levels"), ("idl", "no such"), ("[ild]", "one card"), ("", "one card")],
)
def test_bad_bases(tmp_path, base, cause):
    with pytest.raises(bf.BillfishError, match=f"mine.yaml:1: .*{cause}"):
        card_of(tmp_path, f"base: {base}")


def test_layers_that_no_track_crosses_together_are_too_few(tmp_path):
    text = """
        base: ild
        main_tracker: null
        barrels:
          - {radius: 20, half_length: 20, material: 0.001, resolution: [0.01, 0.01]}
          - {radius: 40, half_length: 40, material: 0.001, resolution: [0.01, 0.01]}
        discs:
          - {z: 300, inner_radius: 30, outer_radius: 90, material: 0, resolution: [0.01, 0.01]}
          - {z: 400, inner_radius: 30, outer_radius: 90, material: 0, resolution: [0.01, 0.01]}
    """
    with pytest.raises(bf.BillfishError, match="needs 4 hits, and crosses at most 2"):
        card_of(tmp_path, text)


def test_the_digest_follows_the_detector_and_not_its_name_or_field(tmp_path):
    def digest(text):
        return record_of(card_of(tmp_path, text), "any")["digest"]

    assert digest("base: ild\nfield: 2") == record_of(load_card("ild"), "ild")["digest"]
    assert digest("base: ild\nbarrels: {1: {radius: 16}}") != digest("base: ild")
