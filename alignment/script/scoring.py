"""How well a script agrees with gold labels, in its paraphrase sets and in its order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.script.structure import Script
from loomcore.messages.refusal import Refusal

# DeScript's labels, in lower case, for steps that belong to no event.
UNRELATED = "unrelev"
RELATED_BUT_NO_EVENT = "relnscrev"
MIN_SEQUENCES_FOR_ORDER = 2
MIN_SHARE_FOR_ORDER = 0.8

Counts = NDArray[np.int64]
Relation = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class ScriptScores:
    """A script's scores, as shares from 0 to 1 over the steps that have a gold event.

    A step that the script leaves unassigned, or lacks, counts as a set of its own.
    """

    bcubed_precision: float
    bcubed_recall: float
    bcubed_f1: float
    paraphrase_precision: float
    """The share of the pairs of steps in one event that share a gold event too."""
    paraphrase_recall: float
    paraphrase_f1: float
    order_precision: float
    """The share of the pairs of steps that the script orders which the gold orders alike."""
    order_recall: float
    order_f1: float
    free_order_kept: float | None
    """The share of the pairs in freely ordered gold events that stand in two unordered events."""
    unrelated_left_out: float | None
    """The share of the steps that the gold calls unrelated which stand in no event."""
    events: int
    scored_steps: int
    missing_steps: int
    """How many of the scored steps the script doesn't hold at all."""


def score_script(script: Script, gold: Sequence[SequenceRecord]) -> ScriptScores:
    """Compare a script with the `event` labels of the same scenario's sequences."""
    labels = {StepKey(s.id, step.position): step.event for s in gold for step in s.steps}
    scored = {key: label for key, label in labels.items() if names_an_event(label)}
    held = {description.key for description, _ in script.placements()}
    _check_comparable(script, scored, held)

    columns = {d.key: i for i, event in enumerate(script.events) for d in event.descriptions}
    rows = {label: row for row, label in enumerate(dict.fromkeys(scored.values()))}
    table = np.zeros((len(rows), len(script.events)), np.int64)
    sizes = np.zeros(len(rows), np.int64)
    for key, label in scored.items():
        sizes[rows[label]] += 1
        if key in columns:
            table[rows[label], columns[key]] += 1

    paths = ([rows[step.event] for step in s.steps if step.event in rows] for s in gold)
    known, before = _gold_order(paths, len(rows))
    after = _reachable(script)
    unrelated = [key for key, label in labels.items() if label.lower() == UNRELATED]
    return ScriptScores(
        *_bcubed(table, sizes),
        *_paraphrase_pairs(table, sizes),
        *_ordered_pairs(table, sizes, known, before, after),
        free_order_kept=_free_order_kept(table, sizes, known & _unordered(before), after),
        unrelated_left_out=fmean(key not in columns for key in unrelated) if unrelated else None,
        events=len(script.events),
        scored_steps=len(scored),
        missing_steps=len(scored.keys() - held),
    )


def names_an_event(label: str) -> bool:
    return label.lower() not in ("", UNRELATED, RELATED_BUT_NO_EVENT)


def _check_comparable(script: Script, scored: Mapping[StepKey, str], held: set[StepKey]) -> None:
    if not scored:
        raise Refusal(
            f'The gold for "{script.scenario}" gives no step an event. '
            'Add a column "event" that names the event of each labelled step.'
        )
    if held.isdisjoint(scored):
        raise Refusal(
            f'The script for "{script.scenario}" holds none of the labelled steps, such as '
            f"{next(iter(scored))}. Steps are matched by sequence id and position, so induce "
            "the script from the sequences that the gold labels."
        )


def _bcubed(table: Counts, sizes: Counts) -> tuple[float, float, float]:
    """`table` counts the steps of each gold event (row) in each found event (column)."""
    alone = sizes - table.sum(axis=1)
    precision = (table**2 / np.maximum(table.sum(axis=0), 1)).sum() + alone.sum()
    recall = (((table**2).sum(axis=1) + alone) / sizes).sum()
    return _with_f1(_share(precision, sizes.sum()), _share(recall, sizes.sum()))


def _paraphrase_pairs(table: Counts, sizes: Counts) -> tuple[float, float, float]:
    right, claimed, true = ((n * (n - 1)).sum() for n in (table, table.sum(axis=0), sizes))
    return _with_f1(_share(right, claimed), _share(right, true))


def _ordered_pairs(
    table: Counts, sizes: Counts, known: Relation, before: Relation, after: Relation
) -> tuple[float, float, float]:
    claimed = table @ after @ table.T
    right = claimed[before].sum()
    true = np.outer(sizes, sizes)[before].sum()
    return _with_f1(_share(right, claimed[known].sum()), _share(right, true))


def _free_order_kept(table: Counts, sizes: Counts, free: Relation, after: Relation) -> float | None:
    if not free.any():
        return None
    kept = table @ _unordered(after) @ table.T
    return _share(kept[free].sum(), np.outer(sizes, sizes)[free].sum())


def _gold_order(paths: Iterable[list[int]], size: int) -> tuple[Relation, Relation]:
    """The pairs of gold events whose order can be judged, and those where the first comes first."""
    counts = np.zeros((size, size), np.int64)
    pairs = Counter(pair for path in paths for pair in combinations(dict.fromkeys(path), 2))
    for pair, count in pairs.items():
        counts[pair] = count
    together = counts + counts.T
    enough = together >= MIN_SEQUENCES_FOR_ORDER
    before = enough & (counts / np.maximum(together, 1) >= MIN_SHARE_FOR_ORDER)
    # Two steps of one event are known to have no order.
    return enough | np.eye(size, dtype=bool), before


def _reachable(script: Script) -> Relation:
    """Whether a path leads from one event to another."""
    index = {event.id: i for i, event in enumerate(script.events)}
    graph = nx.DiGraph((index[edge.before], index[edge.after]) for edge in script.edges)
    after = np.zeros((len(index), len(index)), bool)
    for event in graph:
        after[event, list(nx.descendants(graph, event))] = True
    return after


def _unordered(order: Relation) -> Relation:
    return ~(order | order.T | np.eye(len(order), dtype=bool))


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def _with_f1(precision: float, recall: float) -> tuple[float, float, float]:
    return precision, recall, _share(2 * precision * recall, precision + recall)
