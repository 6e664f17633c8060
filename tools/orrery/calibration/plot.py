"""A page that shows fits beside their measurements."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..pages import Panel, Section, new_figure, write_page
from .regimes import Fit
from .summary import error_line, regime_table


def panels_of(fit: Fit) -> list[Panel]:
    figure = new_figure("bytes", "one-way seconds", height=420)
    sizes = np.geomspace(max(min(fit.points), 1), max(fit.points), 600)
    figure.add_scatter(x=sizes, y=[fit.seconds(size) for size in sizes], name="fit")
    for name, points, symbol in (("measured", fit.points, "circle"), ("left out", fit.outliers, "x")):
        figure.add_scatter(x=list(points), y=list(points.values()), name=name, mode="markers", marker_symbol=symbol)
    figure.update_xaxes(type="log").update_yaxes(type="log")
    return [Panel("Ping-pong", figure=figure), Panel("Regimes", table=regime_table(fit))]


def write_plots(path: Path, fits: Mapping[str, Fit]) -> None:
    write_page(path, "Orrery: calibration",
               [Section(place, error_line(fit), [], panels_of(fit)) for place, fit in fits.items()])
