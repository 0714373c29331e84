"""Filling in the report's templates."""

from collections import Counter
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from acquisition.corpus.records import is_model_written
from alignment.norms.report import figures
from alignment.norms.report.methods import methods
from alignment.norms.report.picture import picture_of
from alignment.norms.script_norms import ScriptNorms
from alignment.norms.stability import FRAGILE_BELOW
from alignment.script.outline import core_events, core_support

MOST_BARS = 40
MIN_ORDERING = 3
"""The grid shows a pair's order if so many people give it."""


def report_page(norms: ScriptNorms) -> bytes:
    """A whole page, which needs no other file and no network."""
    page = _templates().get_template("page.html")
    return page.render(scenario=norms.script.scenario, body=report_body(norms)).encode()


def report_body(norms: ScriptNorms) -> Markup:
    """One element with its styles, to stand in another page."""
    svg = picture_of(norms).draw("svg").decode()
    events = list(norms.table("events").records())
    context = {
        "norms": norms,
        "summary": norms.summary,
        "comparison": norms.comparison,
        "events": events,
        "participants": list(norms.table("participants").records()),
        "picture": Markup(svg[svg.index("<svg") :]),  # Graphviz has escaped the labels.
        "grid": _order_grid(norms),
        "lengths": _length_bars(norms),
        "methods": methods(norms),
        "model_written": sum(map(is_model_written, norms.script.sequence_ids)),
        "fragile_below": FRAGILE_BELOW,
    }
    return Markup(_templates().get_template("body.html").render(context))


def _order_grid(norms: ScriptNorms) -> list[dict[str, Any]]:
    """For each two core events, the share who put the row's before the column's."""
    script, before = norms.script, norms.seen.before
    core = {event.id for event in core_events(script, core_support(script))}
    shown = [n for n, event in enumerate(script.events) if event.id in core]

    def cell(a: int, b: int) -> float | None:
        total = before[a, b] + before[b, a]
        return float(before[a, b] / total) if total >= MIN_ORDERING else None

    return [{"label": script.events[a].label, "cells": [cell(a, b) for b in shown]} for a in shown]


def _length_bars(norms: ScriptNorms) -> list[tuple[str, int]]:
    """How many sequences have each length. The last bar takes in all longer ones."""
    first, longest = norms.summary.shortest, norms.summary.longest
    last = min(longest, first + MOST_BARS - 1)
    counts = Counter(norms.seen.lengths.clip(max=last).tolist())
    return [(f"{n}{'+' * (n == last < longest)}", counts[n]) for n in range(first, last + 1)]


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    names = "number", "percent", "p_value", "p_equals"
    templates.filters |= {name: getattr(figures, name) for name in names}
    templates.tests["known"] = figures.is_known
    return templates
