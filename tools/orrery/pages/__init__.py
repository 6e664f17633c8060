"""Self-contained HTML pages of Plotly figures. They work offline, and the user's text stays text in them."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

CATEGORY_COLORS = {"computing": "#59a14f", "messages": "#4e79a7", "one-sided": "#b07aa1", "I/O": "#e15759",
                   "collectives": "#f28e2b", "other": "#bab0ac"}


@dataclass(frozen=True)
class Panel:
    title: str
    note: str = ""
    figure: Figure | None = None  # the user's text in it must have gone through label()
    table: Sequence[Sequence[str]] = ()  # the first row is the header
    wide: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    subtitle: str
    findings: Sequence[str]
    panels: Sequence[Panel]


def label(text: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return html.escape(text, quote=False)


def new_figure(x_title: str = "", y_title: str = "", height: int = 320) -> Figure:
    return Figure(layout={
        "template": "plotly_white", "height": height, "margin": {"l": 10, "r": 30, "t": 30, "b": 10},
        "modebar": {"orientation": "v"},
        "xaxis": {"title": x_title, "automargin": True, "exponentformat": "SI"},
        "yaxis": {"title": y_title, "automargin": True, "exponentformat": "SI"},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "font": {"family": "system-ui, sans-serif"}})


def write_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"cls": PlotlyJSONEncoder, "separators": (",", ":")}
    page = environment.get_template("page.html").render(title=title, sections=sections, plotly=get_plotlyjs())
    path.write_text(page, encoding="utf-8", errors="replace")
