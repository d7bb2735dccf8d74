"""What a notebook shows of a fitted estimator."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

_MOST_COLUMNS = 50


def summary_html(
    title: str, names: list[str], about: dict[str, Any], scores: dict[str, float]
) -> str:
    """A table of how each column is read, beside one of the scores."""
    kinds = dict(zip(about["sources"], about["kinds"], strict=True))
    columns = [(name, kinds.get(name, "left out")) for name in names[:_MOST_COLUMNS]]
    if len(names) > _MOST_COLUMNS:
        columns.append((f"and {len(names) - _MOST_COLUMNS:,} more", ""))
    columns += [(name, "target") for name in about["targets"]]
    tables = _table(("column", "read as"), columns) + (_scores_table(scores) if scores else "")
    style = "display:flex;gap:2em;align-items:start;flex-wrap:wrap"
    return f'<pre>{escape(title)}</pre><div style="{style}">{tables}</div>'


def _scores_table(scores: dict[str, float]) -> str:
    """A score's name, such as fold_log_loss, gives its column and its row."""
    parts = dict.fromkeys(name.partition("_")[0] for name in scores)
    named = dict.fromkeys(name.partition("_")[2] for name in scores)
    # Where rows have weights, the weighted metrics only repeat the plain ones.
    metrics = [metric for metric in named if not metric.startswith("weighted_")]
    figures = {name: f"{value:.4g}" for name, value in scores.items()}
    rows = [
        (metric, *(figures.get(f"{part}_{metric}", "") for part in parts)) for metric in metrics
    ]
    return _table(("metric", *parts), rows)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    # Without those classes, a notebook would typeset a name between dollar signs as a formula.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<thead>{line('th', heading)}</thead><tbody>{body}</tbody></table>"
    )
