"""The timeline of the ranks: every state while they are few, and else what prevails in each bin."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from ..pages import CATEGORY_COLORS, Panel, label, new_figure
from ..quantities import with_prefix
from .analysis import Analysis

MOST_EXACT_STATES = 8000
MOST_ROWS, COLUMNS, MOST_PATH_SEGMENTS = 256, 2000, 3000


def group_size(rank_count: int, most_groups: int) -> int:
    return -(-rank_count // most_groups)


def coverage(rows: Any, starts: Any, ends: Any, shape: tuple[int, int], heights: Any = 1.0) -> NDArray[np.float64]:
    """The area under intervals of those heights, in each bin of each row. Starts and ends are measured in bins."""
    width = shape[1] + 2
    slope = np.zeros(shape[0] * width)
    for edges, sign in (starts, 1), (ends, -1):
        fractions, bins = np.modf(np.clip(edges, 0, shape[1]))
        places = np.asarray(rows * width + bins, dtype=np.int64)
        slope += sign * np.bincount(places, heights * (1 - fractions), slope.size)
        slope += sign * np.bincount(places + 1, heights * fractions, slope.size)
    return np.asarray(np.cumsum(slope.reshape(-1, width), axis=1)[:, :shape[1]], dtype=np.float64)


def draw_states(figure: Figure, states: pd.DataFrame) -> None:
    for category, own in states.groupby("category", observed=True):
        texts = [f"{label(call)}<br>{with_prefix(seconds, 's')}{f', {size:.0f} bytes' if size else ''}"
                 f"{f'<br>{label(location)}' if location else ''}" for call, seconds, size, location
                 in zip(own["call"], own["seconds"], own["size"], own["location"])]
        figure.add_bar(name=category, orientation="h", y=own["rank"], base=own["start"], x=own["seconds"].round(9),
                       width=0.85, marker={"color": CATEGORY_COLORS[category], "line": {"width": 0}}, hovertext=texts,
                       hoverinfo="y+text")
    figure.update_layout(barmode="overlay")


def draw_bins(figure: Figure, states: pd.DataFrame, rank_count: int, start: float, end: float) -> None:
    group, step = group_size(rank_count, MOST_ROWS), (end - start) / COLUMNS
    shape = (-(-rank_count // group), COLUMNS)
    areas = np.array([coverage(own["rank"] // group, (own["start"] - start) / step, (own["end"] - start) / step, shape)
                      for own in (states[states["category"] == category] for category in CATEGORY_COLORS)])
    colors = ["#ffffff", *CATEGORY_COLORS.values()]
    figure.add_heatmap(z=np.where(areas.max(axis=0) > 1e-6, areas.argmax(axis=0) + 1, 0), x0=start + step / 2, dx=step,
                       y0=(group - 1) / 2, dy=group, zmin=-0.5, zmax=len(colors) - 0.5, showscale=False,
                       hoverinfo="x+y", colorscale=[[(index + side) / len(colors), color]
                                                    for index, color in enumerate(colors) for side in (0, 1)])
    for category in states["category"].unique().sort_values():
        figure.add_scatter(name=category, x=[None], y=[None], mode="markers",
                           marker={"color": CATEGORY_COLORS[category], "symbol": "square", "size": 12})


def timeline(analysis: Analysis, start: float, end: float) -> Panel:
    ranks = analysis.trace.rank_count
    states, path = (table[(table["end"] > start) & (table["start"] < end) & (table["end"] > table["start"])]
                    for table in (analysis.states, analysis.path))
    figure = new_figure("seconds", "rank", min(200 + 14 * ranks, 620))
    note = "Drag to zoom; double-click to see it all. The legend turns the critical path on."
    if len(states) <= MOST_EXACT_STATES:
        draw_states(figure, states)
    else:
        draw_bins(figure, states, ranks, start, end)
        note += f" Each cell shows what prevails in it; --start and --end choose a part of the {len(states):,} states."
    path = path.nlargest(MOST_PATH_SEGMENTS, "seconds").sort_index()
    figure.add_scatter(name="critical path", x=path[["start", "end"]].to_numpy().ravel(), y=path["rank"].repeat(2),
                       mode="lines", line={"color": "black", "width": 1.5}, visible="legendonly")
    figure.update_xaxes(range=[start, end]).update_yaxes(range=[ranks - 0.5, -0.5], zeroline=False)
    return Panel("Timeline", note, figure, wide=True)
