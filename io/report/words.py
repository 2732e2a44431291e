"""Numbers and names as people read them."""

import difflib
import math
import textwrap
import unicodedata
from collections.abc import Sequence

from .errors import BadInput

# Two that XML forbids, and the direction controls.
UNPRINTABLE = "\ufffe\uffff\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def number(value: float, digits: int = 4) -> str:
    """Never rounds the whole part of a number that is written out in full."""
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if 10 ** min(digits, 9) <= abs(value) < 1e9:
        return f"{value:,.0f}"
    mantissa, _, exponent = f"{value + 0.0:,.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def scientific(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    return f"{float(mantissa):g}e{int(exponent)}" if value and exponent else number(value)


def estimate(mean: float, low: float, high: float) -> str:
    """A mean and the half width of its interval, to two digits of that."""
    half = (high - low) / 2
    if not (math.isfinite(half) and half > 0):
        return number(mean, 6)
    places = 1 - math.floor(math.log10(half))
    if places <= 6 and max(abs(mean), half) < 1e9:
        return f"{mean:,.{max(places, 0)}f} ± {half:,.{max(places, 0)}f}"
    digits = places + 1 + math.floor(math.log10(abs(mean) or half))
    return f"{number(mean, min(max(digits, 2), 15))} ± {number(half, 2)}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def listing(items: Sequence[str], most: int = 8) -> str:
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def printable(text: str, keep: str = "") -> str:
    """Without the characters that XML forbids, or that would steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        " " if c not in keep and (unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or c in UNPRINTABLE) else c
        for c in text
    )


def fitted(text: str, width: int, lines: int = 1) -> str:
    """For a figure, where room is short."""
    wrapped = textwrap.wrap(printable(text), width) if lines > 1 else [printable(text)]
    if len(wrapped) > lines or (wrapped and len(wrapped[-1]) > width):
        last = " ".join(wrapped[lines - 1 :])
        wrapped[lines - 1 :] = [last[: width - 1 - width // 3] + "…" + last[-(width // 3) :]]
    return "\n".join(wrapped)


def require(name: str, known: Sequence[str], sort: str) -> None:
    if name not in known:
        lowered = {other.lower(): other for other in known}
        near = difflib.get_close_matches(name.lower(), lowered, 1)
        hint = f"did you mean '{lowered[near[0]]}'?" if near else f"it has {listing(known, 12) or 'none'}"
        raise BadInput(f"--column {name}: the file has no such {sort}; {hint}")
