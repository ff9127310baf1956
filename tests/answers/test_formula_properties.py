"""The formula reader, held to Python's own arithmetic."""

import math
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.answers.equivalence.formula import evaluate, read_formula, variables

seeded = settings(derandomize=True, deadline=None, max_examples=60)

NAMES = {"x": Fraction(3, 7), "y": Fraction(-5, 2)}
SCRAPS = (*"019.xye+-*/^()[]| _²٣é", "**", "sin", "SQRT", "log", "pi", "x_1", "9" * 300, "(" * 50)


def grown(inner):
    return (
        st.tuples(inner, st.sampled_from(["+", "-", "*", "/", " + ", " - ", " * "]), inner).map("".join)
        | st.tuples(st.sampled_from(["({})", "-{}", "+{}", "abs({})"]), inner).map(
            lambda p: p[0].format(p[1])
        )
        | st.tuples(inner, st.sampled_from(["2", "-1", "0", "2**2", "-2**2"])).map(
            lambda p: "({})**{}".format(*p)
        )
    )


formulas = st.recursive(
    st.sampled_from(["x", "y", "0", "2", "17", "0.25", "x**2", "2**3"]), grown, max_leaves=7
)


def by_python(text):
    try:
        return eval(re.sub(r"[\d.]+", r"F('\g<0>')", text), {"F": Fraction, **NAMES})
    except ZeroDivisionError:
        return None


def value_of(text, names=NAMES):
    return evaluate(read_formula(text), names, Fraction)


@seeded
@given(formulas)
def test_a_formula_has_the_value_that_python_gives_it(text):
    handwritten = re.sub(r"(?<=[\d)])\*(?=[xy(])", "", text.replace("**", "^"))
    bracketed = text.replace("(", "[").replace(")", "]")
    assert value_of(text) == value_of(handwritten) == value_of(bracketed) == by_python(text)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("{}(2x)", "f(2*x)"),
        ("{} 2x", "f(2*x)"),
        ("{} x + 1", "f(x) + 1"),
        ("{} x^2", "f(x**2)"),
        ("{}^2(x)", "f(x)**2"),
        ("{}(x)^2", "f(x)**2"),
        ("3{}(x)y", "3*f(x)*y"),
        ("{}(2/3)y", "f(2/3)*y"),
        ("{}(1)x", "f(1)*x"),
        ("{}(1)cos(x)", "f(1)*cos(x)"),
        ("{} 1 cos x", "f(1)*cos(x)"),
        ("{}|-x|", "f(x)"),
    ],
)
def test_a_function_takes_the_argument_that_a_reader_would_give_it(written, meant):
    for name in ("sin", "tanh", "acos", "exp", "log"):
        expected = eval(meant, {"f": getattr(math, name), "cos": math.cos, **NAMES})
        assert value_of(written.format(name)) == pytest.approx(expected)


@seeded
@given(st.lists(st.lists(st.sampled_from(SCRAPS), max_size=8).map("".join), min_size=10, max_size=10))
def test_any_text_is_no_formula_or_has_a_finite_value_or_none(texts):
    for text in texts:
        if formula := read_formula(text):
            value = value_of(text, dict.fromkeys(variables(formula), Fraction(3, 7)))
            assert value is None or math.isfinite(value)


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "(9^999)^999", "*".join(["9^999"] * 130), "exp(exp(99))", "(-8)^0.5"]
)
def test_a_value_too_large_or_not_real_is_none(text):
    assert value_of(text) is None
