"""Numbers as a paper prints them."""

from math import isnan

MISSING = "\N{EN DASH}"
SMALLEST_P = 0.001


def is_known(value: float | None) -> bool:
    return value is not None and not isnan(value)


def number(value: float | None, digits: int = 2) -> str:
    if value is None or isnan(value):
        return MISSING
    return f"{value:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")


def percent(share: float | None) -> str:
    return f"{number(100 * share, 0)}%" if share is not None and is_known(share) else MISSING


def p_value(p: float | None) -> str:
    return f"< {SMALLEST_P}" if p is not None and p < SMALLEST_P else number(p, 3)


def p_equals(p: float) -> str:
    return f"p {'' if p < SMALLEST_P else '= '}{p_value(p)}"


def in_a_list(words: list[str]) -> str:
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)
