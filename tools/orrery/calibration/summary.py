"""A fit in words."""

import statistics

from ..quantities import percent, with_prefix
from .regimes import Fit


def error_line(fit: Fit) -> str:
    errors, count = fit.errors(), len(fit.regimes)
    return (f"{count} regime{'s' * (count > 1)} from {len(errors)} sizes; "
            f"median error {percent(statistics.median(errors))}, largest {percent(max(errors))}")


def regime_table(fit: Fit) -> list[list[str]]:
    return [["from bytes", "latency", "bandwidth"]] + [
        [str(regime.start), with_prefix(round(regime.latency, 12), "s"),
         with_prefix(1 / regime.seconds_per_byte, "B/s")]
        for regime in fit.regimes]


def summary_lines(place: str, fit: Fit) -> list[str]:
    return [f"{place}: {error_line(fit)}",
            *("".join(f"{cell:>13}" for cell in row) for row in regime_table(fit)),
            *(f"  left out as an outlier: {with_prefix(seconds, 's')} for {size} bytes"
              for size, seconds in fit.outliers.items())]
