"""Whether two formulas are the same one, by their values at fixed points."""

import math
import re
from collections.abc import Callable
from fractions import Fraction

from sitegen.answers.equivalence.formula import (
    LONGEST_FORMULA,
    Formula,
    Number,
    evaluate,
    read_formula,
    variables,
)
from sitegen.answers.equivalence.quantities import read_quantity

# Both signs tell |x| from x. The very near and the far points serve functions with a narrow domain.
_POINTS = (
    *(0.71, 1.37, -0.59, 2.23, -1.83, 0.19, -3.11, -0.13, 0.07, 0.31, -0.03),
    *(5.47, -6.73, 7.91, -9.43, 12.29, -13.61, 17.03, -19.37),
)
_FEWEST_POINTS = 3
_EXACT_POINTS = 4
_TOLERANCE = 1e-10
_MOST_REPEATS = 64

# Hyphens and slashes alone also make dates, ranges and paths.
_OPERATION = re.compile(r"[+*^(]|sqrt|pi\b|\d[a-z]\b|\b[a-z] ?/ ?\d|[a-z] - ")
_ANY_CONSTANT = re.compile(r"\+ ?[CK]\Z")
_PLAIN_ARITHMETIC = re.compile(r"[\d\s.+\-*/^()]+")
_EXPANDED = re.compile(r"(?=.*[A-Za-z])(?!.*[A-Za-z]{3})[\w +\-*^]+")
_SUM = r"\((?=[^()]{0,80}[A-Za-z])[^()][^()+-]{0,80}[-+][^()]{1,200}\)"
_FACTORISED = re.compile(rf"{_SUM} ?(?:\^|\*\*|\*? ?[(A-Za-z])|[A-Za-z)](?:(?:\^|\*\*)\d+)? ?\*? ?{_SUM}")
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)(?: ?(?:\^|\*\*) ?(\d\d?)\b)?")


def same_formula(key: str, answer: str) -> bool:
    if len(answer) > LONGEST_FORMULA or not (_OPERATION.search(key) or _OPERATION.search(answer)):
        return False
    if _PLAIN_ARITHMETIC.fullmatch(key) and not _same_numbers(key, answer):
        return _is_rounded_constant(key, answer)
    up_to_constant = all(map(_ANY_CONSTANT.search, (key, answer[:-1] + answer[-1:].upper())))
    if up_to_constant:
        key, answer = key[:-1].rstrip("+ "), answer[:-1].rstrip("+ ")
    elif _is_other_polynomial(key, answer):
        return False
    wanted, given = read_formula(key), read_formula(answer)
    if not (wanted and given) or (places := _places(wanted, given)) is None:
        return False
    up_to_constant = up_to_constant and set(places.values()) == {0}
    # Floats are quick, but cannot see a wrong last digit in a long coefficient.
    return all(_agree(wanted, given, places, up_to_constant, number) for number in (float, Fraction))


def _same_numbers(key: str, answer: str) -> bool:
    """Arithmetic is the same only on the same numbers: `2 * 6` is not `2 * 2 * 3`, nor `7 + 5` a `12`."""
    return bool(re.search(r"[+*^]|.-.*\(|\(.*-", key)) and _numbers(key) == _numbers(answer)


def _numbers(text: str) -> list[str]:
    """With a power counted as its factors."""
    found = _NUMBER.findall(text)
    return sorted(base for base, power in found for _ in range(min(int(power or 1), _MOST_REPEATS)))


def _is_rounded_constant(key: str, answer: str) -> bool:
    """`sqrt(2)` for `1.414`."""
    rounded = read_quantity(key) if "sqrt" in answer or "pi" in answer else None
    value = evaluate(read_formula(answer), {}, float) if rounded else None
    return rounded is not None and value is not None and rounded.is_rounding_of(value)


def _places(wanted: Formula, given: Formula) -> dict[str, int] | None:
    """A number for each variable, None if the variables differ. `X` is `x` unless a formula has both."""
    sides = variables(wanted), variables(given)
    case_matters = any(len({name.lower() for name in side}) < len(side) for side in sides)
    fold: Callable[[str], str] = str if case_matters else str.lower
    order = sorted(set(map(fold, sides[0])))
    if order != sorted(set(map(fold, sides[1]))):
        return None
    return {name: order.index(fold(name)) for name in sides[0] | sides[1]}


def _agree(
    wanted: Formula, given: Formula, places: dict[str, int], any_offset: bool, number: Callable[[str], Number]
) -> bool:
    offset: Number = 0.0 if number is float else Fraction(0)
    offset_size = 0.0
    agreed = 0
    for start in range(len(_POINTS)):
        names: dict[str, Number] = {
            name: number(f"{_POINTS[(start + 5 * place) % len(_POINTS)] + place / 53:.3f}")
            for name, place in places.items()
        }
        first, second = evaluate(wanted, names, number), evaluate(given, names, number)
        if first is None or second is None:
            continue
        size = max(math.fabs(first), math.fabs(second))
        if any_offset and not agreed:
            offset, offset_size = first - second, size
        gap = first - second - offset
        allowed = _TOLERANCE * max(size, offset_size) if isinstance(gap, float) else 0
        if not -allowed <= gap <= allowed:
            return False
        agreed += 1
        if number is not float and agreed == _EXACT_POINTS:
            break
    return agreed >= _FEWEST_POINTS


def _is_other_polynomial(key: str, answer: str) -> bool:
    """Expanding, factorising or collecting terms is often the very task, so the shape has to match."""
    expanded = [bool(_EXPANDED.fullmatch(side)) for side in (key, answer)]
    if all(expanded):
        return _coefficients(key) != _coefficients(answer)
    return any(expanded) and bool(_FACTORISED.search(answer if expanded[0] else key))


def _coefficients(polynomial: str) -> list[str]:
    return sorted(number for number in re.findall(r"\d+", polynomial) if number != "1")
