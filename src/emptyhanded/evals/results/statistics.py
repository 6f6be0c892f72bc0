"""The three statistics that the reports rest on."""

import math
from collections import Counter
from collections.abc import Sequence

_Z_95 = 1.959963984540054


def wilson(count: int, n: int) -> tuple[float, float]:
    """The 95% Wilson score interval of `count` in `n`."""
    rate, spread = count / n, _Z_95**2 / n
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(rate * (1 - rate) * spread + spread**2 / 4) / (1 + spread)
    return 0.0 if count == 0 else centre - half, 1.0 if count == n else centre + half


def mcnemar(worse: int, better: int) -> float:
    """The one-sided exact p-value: the chance that a fair coin makes at least `worse` worse."""
    n = worse + better
    if worse == 0:
        return 1.0
    # In logarithms, since 2**n overflows a float from n = 1024.
    whole = math.lgamma(n + 1) - n * math.log(2)
    terms = (whole - math.lgamma(k + 1) - math.lgamma(n - k + 1) for k in range(worse, n + 1))
    return min(1.0, float(f"{math.fsum(map(math.exp, terms)):.12g}"))


def fewest_detectable(alpha: float) -> int:
    """How many cases must get worse, with none better, for `mcnemar` to fall below `alpha`."""
    return math.floor(-math.log2(alpha)) + 1


def cohens_kappa(first: Sequence[str], second: Sequence[str]) -> float | None:
    """Agreement beyond chance. None where it is undefined: both always give one label."""
    n, counts = len(first), Counter(second)
    by_chance = sum(count * counts[label] for label, count in Counter(first).items())
    agreed = sum(one == other for one, other in zip(first, second, strict=True))
    return None if by_chance == n * n else (agreed * n - by_chance) / (n * n - by_chance)
