import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import billfish as bf
from billfish.variables.expression import Expression
from billfish.variables.parser import MAX_LENGTH, MAX_NESTING


def value(text, aliases=None):
    return Expression(text, aliases).evaluate(bf.Batch([5])).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3", 7),
        ("[1 + 2] * (3)", 9),
        ("8 - 2 - 1", 5),
        ("8 / 2 / 2", 2),
        ("2 ** 3 ^ 2", 512),
        ("-2 ** 2", -4),
        ("2 ** -1", 0.5),
        ("1e-3 + .5 + 1.", 1.501),
        ("010", 10),
        ("event % 2", 1),
        ("1 / 0", math.inf),
        ("4 < event <= 5", True),
        ("4 < event < 5", False),
        ("-0.15 < -0.1 < 0.1", True),
        ("true or false and false", True),
        ("[true || false] && false", False),
        ("not[event == 5]or!false", True),
        ("not event > 7", True),
        ("!0 != 1", False),
        ("(event > 1) + (event > 2)", 2),
        ("formula(max(event, 7) - abs(-2))", 5),
        ("conditionalVariableSelector(event > 9, 1, 2)", 2),
        (" event\r\n\t+\u00a01 ", 6),
        ("", 1),
    ],
)
def test_values(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nan", False),
        ("nan < 1 or nan >= 1 or nan == nan", False),
        ("nan != nan", True),
        ("not nan > 1", True),
        ("nan or 0", False),
        ("isNAN(0 / 0) and isNAN(sqrt(-1)) and isNAN(min(nan, 1))", True),
        ("ifNANgiveX(nan, 3) == 3", True),
    ],
)
def test_nan_rules(text, expected):
    assert Expression(text).passes(bf.Batch([5])).item() is expected


def _joined(inner):
    operators = st.sampled_from(["+", "-", "*", "<", ">=", "==", "!="])
    joined = st.tuples(inner, operators, inner).map(" ".join)
    return joined | inner.map("({})".format) | inner.map("-{}".format)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.recursive(st.integers(0, 9).map(str), _joined, max_leaves=10))
def test_precedence_and_ranges_are_those_of_python(text):
    assert value(text) == eval(text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"()[].,<=!'-^ 0", "p", "tracks", "daughter", "count", "or"])))
def test_any_text_is_accepted_or_explained(pieces):
    try:
        Expression("".join(pieces)).check(bf.Particle)
    except bf.BillfishError as error:
        assert str(error).endswith("^")  # noqa: PT017


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        ("p = 1", "Write == to compare", 2),
        ("p > 1 & p < 2", "Write and", 6),
        ("[p > 1) and p", "expected ']'", 6),
        ("p >", "the expression ends", 3),
        ("p > 1 GeV", "expected an operator, not 'GeV'", 6),
        ("daugther(0, p)", "Did you mean 'daughter'", 0),
        ("daughter(p)", "a position, counted from 0", 9),
        ("daughter(0)", "expected ',' in daughter(i, x)", 10),
        ("abs(1, 2)", "expected ')' in abs(x)", 5),
        ("__import__('os')", "no function", 0),
    ],
)
def test_errors_point_at_the_place(text, cause, column):
    with pytest.raises(bf.BillfishError) as caught:
        Expression(text)
    message, shown, caret = str(caught.value).split("\n")
    assert cause in message
    assert caret.index("^") - shown.index(text) == column


def test_an_alias_is_one_term():
    assert value("twice * 2", {"next": "event + 1", "twice": "next * 2"}) == 24


def test_an_error_inside_an_alias_names_it():
    with pytest.raises(bf.BillfishError, match="alias 'bad': an event has no variable 'evnt'"):
        value("1 + bad", {"bad": "evnt"})


def test_alias_cycles_are_spelt_out():
    with pytest.raises(bf.BillfishError, match="b -> c -> b"):
        Expression("a", {"a": "b", "b": "c + 1", "c": "abs(b)"})


def test_aliases_cannot_explode():
    aliases = {f"a{n}": f"a{n + 1} + a{n + 1}" for n in range(25)} | {"a25": "1"}
    with pytest.raises(bf.BillfishError, match="expand past"):
        Expression("a0", aliases)


@pytest.mark.parametrize("opening", ["(", "-", "not ", "abs(", "2 ** ", "jet."])
def test_nesting_is_limited(opening):
    with pytest.raises(bf.BillfishError, match="nested deeper"):
        Expression(opening * 1000 + "1")


def test_expressions_at_the_limits_work():
    assert value("abs(" * MAX_NESTING + "1" + ")" * MAX_NESTING) == 1
    assert value("1" + "+1" * (MAX_LENGTH // 2 - 1)) == MAX_LENGTH // 2
    with pytest.raises(bf.BillfishError, match="longer than"):
        Expression("1" * (MAX_LENGTH + 1))
