"""The accuracy of the relevance and order classifiers, on scenarios that they haven't seen."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import networkx as nx
import numpy as np
from pydantic import BaseModel, ValidationError

from loomcore.files.objects import read_json_lines
from loomcore.files.sources import read_source
from loomcore.language.encoder import Encoder
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Place
from prediction.cleanup.classifiers import Classifiers
from prediction.cleanup.order import OrderClassifier
from prediction.cleanup.relevance import RelevanceClassifier, paired_steps
from prediction.formats.step_lists import Examples
from prediction.generator.evaluation.folds import Fold


class OrderedSteps(NamedTuple):
    scenario: str
    steps: Sequence[str]
    pairs: Sequence[tuple[int, int]]
    """The indices of each two steps of which the first comes before the second."""
    neighbours: Sequence[tuple[int, int]]


def evaluate_classifiers(
    examples: Examples,
    folds: Sequence[Fold],
    scripts: Sequence[OrderedSteps],
    encoder: Encoder,
    progress: Progress,
) -> dict[str, float]:
    """Return the mean scores of the folds. For `scripts`, order is fitted on all examples."""
    scores: dict[str, list[float]] = {}
    for done, fold in enumerate(folds):
        progress(done / len(folds), f"Fold {fold.name}")
        fitted = Classifiers.fit(fold.training, encoder)
        for name, value in _score_both(fitted, fold.held_out, encoder).items():
            scores.setdefault(name, []).append(value)
    if scripts:
        found = _score_order(OrderClassifier.fit(examples, encoder), scripts, encoder)
        scores |= {f"proscript_{name}": [value] for name, value in found.items()}
    return {name: fmean(values) for name, values in scores.items()}


def _score_both(fitted: Classifiers, held_out: Examples, encoder: Encoder) -> dict[str, float]:
    order = _score_order(fitted.order, list(_written_orders(held_out)), encoder)
    if len(held_out) < 2:
        return order
    return {"relevance": _score_relevance(fitted.relevance, held_out, encoder)} | order


def _score_relevance(fitted: RelevanceClassifier, held_out: Examples, encoder: Encoder) -> float:
    """Score each step once with its own scenario and once with another, so guessing gets half."""
    texts, own, other = paired_steps(held_out)
    belongs = np.stack([fitted.probabilities(name, texts, encoder) >= 0.5 for name in held_out])
    steps = np.arange(len(texts))
    return float(belongs[own, steps].mean() + (~belongs[other, steps]).mean()) / 2


def _score_order(
    fitted: OrderClassifier, cases: Sequence[OrderedSteps], encoder: Encoder
) -> dict[str, float]:
    """Score all ordered pairs, and those with nothing between them. A tie is half right."""
    every: list[float] = []
    near: list[float] = []
    for case in cases:
        right = (np.sign(fitted.log_odds(case.scenario, case.steps, encoder)) + 1) / 2
        every += (right[pair] for pair in case.pairs)
        near += (right[pair] for pair in case.neighbours)
    return {"order": fmean(every), "order_of_neighbours": fmean(near)} if every else {}


def _written_orders(examples: Examples) -> Iterator[OrderedSteps]:
    for scenario, sequences in examples.items():
        for steps in sequences:
            pairs = [(a, b) for b in range(len(steps)) for a in range(b)]
            yield OrderedSteps(scenario, steps, pairs, [(a, b) for a, b in pairs if b == a + 1])


class ProScript(BaseModel):
    scenario: str
    events: dict[str, str]
    edges: list[tuple[str, str]]


def read_proscript(path: Path) -> list[OrderedSteps]:
    """Read partially ordered scripts as in Sakaguchi et al. (2021), one a line."""
    scripts = []
    for line, value in read_json_lines(read_source(path)):
        try:
            script = ProScript.model_validate(value)
            index = {name: number for number, name in enumerate(script.events)}
            graph = nx.DiGraph([(index[a], index[b]) for a, b in script.edges])
            pairs = list(nx.transitive_closure_dag(graph).edges)
        except (ValidationError, KeyError, nx.NetworkXException) as error:
            message = "Give `scenario`, `events` by id, and `edges` between those with no cycle."
            raise Place(str(path), line).refusal(message) from error
        scripts.append(
            OrderedSteps(script.scenario, [*script.events.values()], pairs, [*graph.edges])
        )
    if not any(script.pairs for script in scripts):
        raise Place(str(path)).refusal("It holds no ordered steps. Name a file of proScript's.")
    return scripts
