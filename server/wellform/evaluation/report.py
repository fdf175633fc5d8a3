"""An evaluation's figures, as Markdown tables, JSON and a chart."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from wellform.core.errors import WellformError

_FORMAT = 1


@dataclass(frozen=True)
class Share:
    part: int
    whole: int

    @classmethod
    def of(cls, truths: Iterable[object]) -> Self:
        counted = list(map(bool, truths))
        return cls(sum(counted), len(counted))

    def __str__(self) -> str:
        return f"{self.part / self.whole:.1%}" if self.whole else "-"


@dataclass(frozen=True)
class ResultTable:
    title: str
    rows: Sequence[Mapping[str, object]]
    """A row's first value is its name, and all rows have the same keys."""

    def __str__(self) -> str:
        cells = (list(row.values()) for row in self.rows)
        return f"## {self.title}\n\n{table(list(self.rows[0]), cells)}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ((str(cell).replace("|", r"\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def markdown(tables: Sequence[ResultTable]) -> str:
    return "\n\n".join(map(str, tables))


def check_chart_library() -> None:
    if not find_spec("matplotlib"):
        raise WellformError("the chart in --output needs matplotlib: install wellform[eval]")


def write(folder: Path, tables: Sequence[ResultTable], details: Mapping[str, object]) -> None:
    results = {"format": _FORMAT, "tables": {each.title: each.rows for each in tables}, **details}
    (folder / "results.json").write_text(json.dumps(results, indent=1, default=asdict), "utf-8")
    (folder / "tables.md").write_text(markdown(tables) + "\n", "utf-8")
    _draw([each for each in tables if _shares(each)], folder / "chart.png")


def _shares(figures: ResultTable) -> dict[str, list[float]]:
    """Each column of shares, in percent."""
    columns: dict[str, list[float]] = {}
    for row in figures.rows:
        for name, cell in row.items():
            if isinstance(cell, Share):
                columns.setdefault(name, []).append(100 * cell.part / max(cell.whole, 1))
    return columns


def _draw(tables: Sequence[ResultTable], path: Path) -> None:
    """Draw a panel for each table, with a group of bars for each row."""
    from matplotlib.figure import Figure

    heights = [0.9 + len(each.rows) * (0.17 * len(_shares(each)) + 0.1) for each in tables]
    figure = Figure(figsize=(9, sum(heights)), layout="constrained")
    panels = figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0]
    for panel, figures in zip(panels, tables, strict=True):
        columns, places = _shares(figures), range(len(figures.rows))
        height = 0.8 / len(columns)
        for rank, (name, percents) in enumerate(columns.items()):
            middles = [place - 0.4 + (rank + 0.5) * height for place in places]
            bars = panel.barh(middles, percents, height, label=name)
            panel.bar_label(bars, fmt="{:.0f}%", padding=2, fontsize=8)
        names = [str(next(iter(row.values()))) for row in figures.rows]
        panel.set_yticks(places, names, parse_math=False)
        panel.set_title(figures.title, loc="left", parse_math=False)
        panel.set(xlim=(0, 108), xticks=[])
        panel.invert_yaxis()
        panel.spines[["top", "right", "bottom"]].set_visible(False)
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
    figure.savefig(path, dpi=110)
