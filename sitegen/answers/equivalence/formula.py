"""Reading a formula, and working out its value at a bounded cost."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

Number = Fraction | float
Formula = tuple[str, ...]  # its tokens

LONGEST_FORMULA = 800
_DEEPEST = 40
_MOST_EXACT_BITS = 4096

FUNCTIONS: dict[str, Callable[[Any], Number]] = {
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh", "asin", "acos", "atan")},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt")},
    **{"arcsin": math.asin, "arccos": math.acos, "arctan": math.atan, "ln": math.log, "abs": abs},
    "sec": lambda angle: 1 / math.cos(angle),
    "csc": lambda angle: 1 / math.sin(angle),
    "cot": lambda angle: 1 / math.tan(angle),
}
CONSTANTS = {"pi": math.pi, "e": math.e}
_NAMES = "|".join([*FUNCTIONS, "pi", "theta", "alpha", "beta"])
_TOKEN = re.compile(rf"\d+(?:\.\d+)?|\.\d+|(?i:{_NAMES})|[A-Za-z](?:_\d)?|\*\*|\S")
_NAME = re.compile(_NAMES, re.IGNORECASE)
# Phrases, and runs such as `A+1 B-2` or `B2`, would otherwise read as products.
_NO_FORMULA = re.compile(r"[A-Za-z]{3}|\d [A-Z]|\d\.?\d* \d|[^\w\s.+\-*/^()|]|\n")
_ABSOLUTE = re.compile(r"\|([^|]+)\|")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@lru_cache(maxsize=1024)
def read_formula(text: str) -> Formula:
    """Empty for what is plainly none. Its grammar is checked only as it is evaluated."""
    text = text.replace("[", "(").replace("]", ")")
    if len(text) > LONGEST_FORMULA or _NO_FORMULA.search(_NAME.sub("f ", text)):
        return ()
    return tuple(_TOKEN.findall(_ABSOLUTE.sub(r"(abs(\1))", text)))


def variables(formula: Formula) -> set[str]:
    names = (token for token in formula if token[0].isalpha() and token.isascii())
    return {name for name in names if name.lower() not in FUNCTIONS} - CONSTANTS.keys()


def evaluate(formula: Formula, names: Mapping[str, Number], number: Callable[[str], Number]) -> Number | None:
    """The real value, or None where it has none. With `Fraction` as `number` it is exact where it can be."""
    try:
        value = _Evaluator(formula, {**names, **CONSTANTS}, number).whole()
        return value if math.isfinite(value) else None
    except (ArithmeticError, ValueError):
        return None


class _Evaluator:
    def __init__(
        self, formula: Formula, names: Mapping[str, Number], number: Callable[[str], Number]
    ) -> None:
        self._tokens, self._names, self._number = ["", *reversed(formula)], names, number
        self._depth = 0

    def whole(self) -> Number:
        value = self._sum()
        if self._tokens != [""]:
            raise ValueError("text after the formula")
        return value

    def _sum(self) -> Number:
        value = self._product()
        while self._tokens[-1] in ("+", "-"):
            value = _ARITHMETIC[self._tokens.pop()](value, self._product())
        return value

    def _product(self) -> Number:
        value = self._factor()
        while (ahead := self._tokens[-1]) in ("*", "/", "(") or ahead[:1].isalpha():
            value = _ARITHMETIC[self._tokens.pop() if ahead in ("*", "/") else "*"](value, self._factor())
        return value

    def _factor(self) -> Number:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ValueError("nested too deeply")
        if self._tokens[-1] in ("+", "-"):
            value = -self._factor() if self._tokens.pop() == "-" else self._factor()
        else:
            value = self._atom()
            if self._takes_power():
                value = _power(value, self._factor())
        self._depth -= 1
        return value

    def _takes_power(self) -> bool:
        return self._tokens[-1] in ("^", "**") and bool(self._tokens.pop())

    def _atom(self) -> Number:
        token = self._tokens.pop()
        if token in self._names:
            return self._names[token]
        if token == "(":
            value = self._sum()
            if self._tokens.pop() != ")":
                raise ValueError("unclosed bracket")
            return value
        return self._call(token.lower()) if token.lower() in FUNCTIONS else self._number(token)

    def _call(self, name: str) -> Number:
        """`sin(x)`, `sin 2x` or `sin^2(x)`."""
        power = self._tokens.pop() if self._takes_power() else None
        if power is not None and not power.isdecimal():
            raise ValueError("a function's power is a whole number")
        first, left = self._tokens[-1], len(self._tokens)
        argument = self._atom() if first == "(" else self._factor()
        lone_number = len(self._tokens) == left - 1 and first not in self._names
        name_follows = (ahead := self._tokens[-1].lower())[:1].isalpha() and ahead not in FUNCTIONS
        if lone_number and name != "sqrt" and name_follows:
            argument *= self._factor()
        value = FUNCTIONS[name](argument)
        return _power(value, self._number(power)) if power else value


def _power(base: Number, exponent: Number) -> Number:
    if not isinstance(base, float) and not isinstance(exponent, float) and exponent.denominator == 1:
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if bits * abs(exponent) <= _MOST_EXACT_BITS:
            return base**exponent.numerator
    return math.pow(base, exponent)
