"""Scoring a script against people's judgements of pairs, as Regneri et al. (2010) did."""

from collections.abc import Sequence
from typing import NamedTuple

from acquisition.corpus.records import StepKey
from alignment.script.structure import Script
from alignment.script.thinning import order_of

SAME, A_FIRST, B_FIRST, EITHER, UNRELATED = "same", "a_first", "b_first", "either", "unrelated"


class JudgedPair(NamedTuple):
    a: StepKey
    b: StepKey
    label: str


class Score(NamedTuple):
    """Precision, recall and F1. Each is None where it would be a share of nothing."""

    precision: float | None
    recall: float | None
    f1: float | None


class PairScores(NamedTuple):
    pairs: int
    paraphrase: Score
    order: Score


def score_pairs(script: Script, judged: Sequence[JudgedPair]) -> PairScores:
    """Scores the script's events and order. Pairs with a step that it lacks are skipped."""
    index = {event.id: number for number, event in enumerate(script.events)}
    event_of = {step.key: index[event.id] if event else None for step, event in script.placements()}
    order = order_of(script.events, script.edges)

    def says(a: int | None, b: int | None) -> str:
        if a is None or b is None:
            return UNRELATED
        if a == b:
            return SAME
        return A_FIRST if order.holds(a, b) else B_FIRST if order.holds(b, a) else EITHER

    answers = [
        (says(event_of[a], event_of[b]), label)
        for a, b, label in judged
        if a in event_of and b in event_of
    ]
    return PairScores(len(answers), _score(answers, {SAME}), _score(answers, {A_FIRST, B_FIRST}))


def _score(answers: list[tuple[str, str]], positive: set[str]) -> Score:
    right = sum(said == truth for said, truth in answers if said in positive)
    claimed = sum(said in positive for said, _ in answers)
    true = sum(truth in positive for _, truth in answers)
    shares = ((right, claimed), (right, true), (2 * right, claimed + true))
    return Score(*(part / whole if whole else None for part, whole in shares))
