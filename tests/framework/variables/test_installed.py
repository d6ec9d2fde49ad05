import numpy as np
import pytest
from numpy.testing import assert_equal
from support.small_batch import small_batch

import billfish as bf
from billfish.variables import Expression, installed, named
from billfish.variables.expression import Holder
from billfish.variables.tables import TableSpec, table_rows


@pytest.fixture(autouse=True)
def _own_variables(monkeypatch):
    installed.load_packages()
    for module, name in ((installed, "_INSTALLED"), (named, "_VARIABLES")):
        monkeypatch.setattr(module, name, {k: dict(v) for k, v in vars(module)[name].items()})


def sevens(scope):
    return np.full(len(scope), 7.0)


def test_the_check_learns_the_keys_that_a_variable_stands_on():
    installed.install(bf.Particle, share=lambda s: s.needed("a") / s.needed_of_event("b"))
    expression = Expression("share > daughter(0, share)")
    expression.check(bf.Particle)
    assert expression.keys == {("a", Holder.OBJECTS), ("a", Holder.LINKED), ("b", Holder.EVENT)}


def test_an_installed_variable_gives_way_to_every_other_meaning():
    installed.install(bf.Particle, E=sevens, Mine=sevens, Returned=sevens, free=sevens)
    bf.variable(bf.Particle, name="Mine")(lambda jets, _: np.ones(len(jets)))
    returned = {"Returned": np.full(3, 2.0)}
    first = [
        Expression(name).evaluate(small_batch(), "Jets", returned)[0]
        for name in ("E", "Mine", "Returned", "free")
    ]
    assert first == [15, 1, 2, 7]


def test_extra_info_of_its_name_is_its_value_and_one_column():
    installed.install(bf.Particle, BTag=sevens)
    rows = table_rows(TableSpec(collection="Jets", columns=["BTag"], cut="E != 1"), small_batch())
    assert_equal(rows["BTag"], [0.9, 7, 0.85])


def test_a_slip_suggests_an_installed_name():
    with pytest.raises(bf.BillfishError, match="Did you mean 'deltaE'"):
        Expression("DeltaE > 0").check(bf.Particle)


@pytest.mark.parametrize("name", ["B+:feiHadronic", "Upsilon(4S):sig", "D*+:a", "J/psi:ee"])
def test_list_names_are_arguments(name):
    batch = small_batch()
    batch[name] = batch["Jets"]
    rows = table_rows(TableSpec(columns=[f"countInList({name}, E > 5)"]), batch)
    assert list(rows.values())[6].tolist() == [1, 0, 0]
