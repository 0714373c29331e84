"""The induction methods by name. Each only groups steps; the pipeline does the rest."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from loomcore.messages.refusal import unknown

if TYPE_CHECKING:
    from alignment.induction.grouping import Grouping, Problem

Method = Callable[["Problem"], "Grouping"]

MIN_SEQUENCES = 2

METHODS = {
    "default": "alignment.induction.default.method",
    "msa": "alignment.induction.regneri.msa",
    "levenshtein": "alignment.induction.regneri.levenshtein",
    "cluster": "alignment.induction.regneri.cluster",
}
"""The module that holds each method's `group_steps`."""


def load_method(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    method: Method = import_module(METHODS[name]).group_steps
    return method
