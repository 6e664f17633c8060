"""Fitting a line to each protocol regime of a curve. Errors are relative, so small messages count as much as large."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from .measurements import Curve

ENVELOPE = 16  # the bytes that the runtime adds to a message
MOST_REGIMES = 8
MOST_BOUNDS = 64  # on a longer curve, bounds are first looked for at this many places
NOISE_FLOOR = 0.004  # no regime is added to explain relative errors smaller than this
OUTLIER_RATIO = 1.5
AGREEMENT = 0.01


@dataclass(frozen=True)
class Regime:
    start: int  # the smallest message in it
    latency: float
    seconds_per_byte: float

    def seconds(self, size: float) -> float:
        return self.latency + (size + ENVELOPE) * self.seconds_per_byte


@dataclass(frozen=True)
class Fit:
    regimes: list[Regime]
    points: Curve
    outliers: Curve

    def seconds(self, size: float) -> float:
        return [regime for regime in self.regimes if regime.start <= size][-1].seconds(size)

    def errors(self) -> list[float]:
        return [abs(self.seconds(size) / seconds - 1) for size, seconds in self.points.items()]


def outliers_of(curve: Curve) -> Curve:
    """Points far above the next two, or far below the last two: a time does not fall as messages grow. Nor, at the top
    end, does it grow much faster than the size."""
    sizes, times = list(curve), list(curve.values())
    found = {}
    for i, (size, seconds) in enumerate(curve.items()):
        before, after = times[max(i - 2, 0):i], times[i + 1:i + 3]
        line = np.interp(size, [sizes[i - 1], sizes[i + 1]], [before[-1], after[0]]) if before and after else math.inf
        scaled = before[-1] * (size + ENVELOPE) / (sizes[i - 1] + ENVELOPE) if before else 0
        high = seconds > OUTLIER_RATIO * (min(max(after), max(line, after[0])) if after else 2 * scaled)
        spike = after and seconds > OUTLIER_RATIO * max(line, scaled) and seconds > after[0]
        low = (seconds * OUTLIER_RATIO < min(before) and not (after and after[0] * OUTLIER_RATIO < min(before))
               if before else seconds * 2 * OUTLIER_RATIO < after[0] * (size + ENVELOPE) / (sizes[1] + ENVELOPE))
        if (high and not (before and after and seconds < OUTLIER_RATIO * before[-1])) or spike or low:
            found[size] = seconds
    return found


class Lines:
    """The best line through each run of consecutive points."""

    def __init__(self, curve: Curve):
        self.sizes = np.array(list(curve), dtype=float)
        self.times = np.array(list(curve.values()))
        # A flat run gets a finite bandwidth, far above any that was seen.
        self.least_slope = float(np.min(self.times / (self.sizes + ENVELOPE))) / 100
        self.known: dict[tuple[int, int], tuple[Regime, float]] = {}

    def through(self, first: int, end: int) -> tuple[Regime, float]:
        """With the sum of its squared errors."""
        if (first, end) not in self.known:
            sizes, times = self.sizes[first:end] + ENVELOPE, self.times[first:end]
            terms = np.column_stack([1 / times, sizes / times])
            scales = terms.max(axis=0)
            solution, residual = nnls(terms / scales, 1 - self.least_slope * sizes / times)
            latency, slope = solution / scales
            self.known[first, end] = Regime(int(self.sizes[first]), latency, slope + self.least_slope), residual ** 2
        return self.known[first, end]

    def cost(self, first: int, end: int) -> float:
        return self.through(first, end)[1] if end - first >= 2 else math.inf


def best_bounds(lines: Lines) -> list[int]:
    """Dynamic programming finds the best cut into each number of runs, and the Bayesian information criterion picks."""
    count = len(lines.sizes)
    places = sorted({round(place) for place in np.linspace(0, count, min(count, MOST_BOUNDS) + 1)})
    best = {end: (lines.cost(0, end), [0, end]) for end in places[1:]}
    candidates = []
    for runs in range(1, min(MOST_REGIMES, max(count // 3, 2)) + 1):
        bounds = best[count][1]
        for i in range(1, runs):  # between the places that were tried
            reach = count // MOST_BOUNDS + 1
            bounds[i] = min(range(max(bounds[i] - reach, 0), min(bounds[i] + reach, count) + 1),
                            key=lambda at: lines.cost(bounds[i - 1], at) + lines.cost(at, bounds[i + 1]))
        variance = sum(map(lines.cost, bounds, bounds[1:])) / count
        candidates.append((count * math.log(variance + NOISE_FLOOR ** 2) + 3 * runs * math.log(count), bounds))
        best = {end: min((cost + lines.cost(cut, end), cuts + [end]) for cut, (cost, cuts) in best.items())
                for end in best}
    return min(candidates)[1]


def start_of(regime: Regime, previous: Regime, last_size: int) -> int:
    """Where the lines cross, if that is between the two regimes' points. A jump is put at the first size seen after it,
    since libraries switch protocols at the round sizes that benchmarks time."""
    below, above = (regime.seconds(size) - previous.seconds(size) for size in (last_size, regime.start))
    if below * above < 0:
        return last_size + math.ceil((regime.start - last_size) * below / (below - above))
    return last_size + 1 if abs(below) < AGREEMENT * previous.seconds(last_size) < abs(above) else regime.start


def fit_curve(curve: Curve) -> Fit:
    outliers = outliers_of(curve)
    if len(curve) - len(outliers) < 4:
        outliers = {}
    points = {size: seconds for size, seconds in curve.items() if size not in outliers}
    lines, sizes = Lines(points), list(points)
    bounds = best_bounds(lines)
    regimes = [lines.through(first, end)[0] for first, end in zip(bounds, bounds[1:])]
    starts = [0] + [start_of(regime, previous, sizes[first - 1])
                    for regime, previous, first in zip(regimes[1:], regimes, bounds[1:])]
    peak = regimes[-1].seconds_per_byte
    for i, (regime, end) in enumerate(zip(regimes, starts[1:])):
        if 0 < (peak - regime.seconds_per_byte) * (end + ENVELOPE) < AGREEMENT * regime.latency:
            regimes[i] = replace(regime, seconds_per_byte=peak)  # its points say nothing of bandwidth
    return Fit([replace(regime, start=start) for regime, start in zip(regimes, starts)], points, outliers)
