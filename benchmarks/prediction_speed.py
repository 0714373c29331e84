"""The count models on a million events, beside NLTK on the same chains.

Run as a module with a model's name, it measures that model and prints JSON.
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from math import log1p
from typing import Any

import numpy as np

from benchmarks.markdown import section
from benchmarks.processes import UNITS_IN_A_MEGABYTE
from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query, query_between
from prediction.predictors.bigram import PRIOR, REACH
from prediction.predictors.registry import fit_predictor

EVENTS = 1_000_000
MODELS = ("unigram", "pmi", "ordered_pmi", "bigram", "multi_argument")
PEER = "NLTK"
STORY_LENGTH = 32
VERBS = 20_000
QUERIES = 200
PREPOSITIONS = ("in", "to", "on", "with", "for", "from")


def made_up_stories(events: int, seed: int) -> list[Narrative]:
    """Verbs follow Zipf's law and not each other, which gives the most distinct pairs."""
    random = np.random.default_rng(seed)
    names = [f"verb{number}" for number in range(VERBS)]
    chances = 1 / np.arange(3, VERBS + 3) ** 1.15
    verbs = random.choice(VERBS, (events // STORY_LENGTH, STORY_LENGTH), p=chances / chances.sum())

    def event(verb: int, place: int, draws: Sequence[float], others: Sequence[int]) -> StoryEvent:
        subject = EventArgument("i", 0) if draws[0] < 0.65 else EventArgument("thing", others[0])
        direct = EventArgument("thing", others[1]) if draws[1] < 0.55 else None
        other = EventArgument("place", others[2]) if draws[2] < 0.35 else None
        preposition = PREPOSITIONS[others[2] % len(PREPOSITIONS)] if other else ""
        return StoryEvent(names[verb], subject, direct, other, preposition, sentence=place)

    def story(number: int) -> Narrative:
        draws = random.random((STORY_LENGTH, 3)).tolist()
        others = random.geometric(0.1, (STORY_LENGTH, 3)).tolist()
        told = map(event, verbs[number].tolist(), range(STORY_LENGTH), draws, others)
        return Narrative(str(number), tuple(told))

    return list(map(story, range(len(verbs))))


def fit_nltk(stories: Sequence[Narrative]) -> Callable[[Query], object]:
    """Fit the skip-bigram model with NLTK's skip-grams and frequency tables."""
    from nltk import ConditionalFreqDist, FreqDist, skipgrams

    chains = [chain.slots for story in stories for chain in story.chains()]
    seen = FreqDist(slot for chain in chains for slot in chain)
    later, earlier = ConditionalFreqDist(), ConditionalFreqDist()
    for chain in chains:
        for first, second in skipgrams(chain, 2, REACH - 1):
            later[first][second] += 1
            earlier[second][first] += 1
    total = seen.N()
    usual: Counter[Slot] = Counter({slot: np.log(count / total) for slot, count in seen.items()})

    def predict(query: Query) -> object:
        scores, before = usual.copy(), query.chain_before[-REACH:]
        for table, context in ((later, before), (earlier, query.chain_after[:REACH])):
            for slot, count in (pair for given in context for pair in table[given].items()):
                scores[slot] += log1p(count * total / (PRIOR * seen[slot])) / max(len(before), 1)
        return scores.most_common(10)

    return predict


def measure(name: str, events: int) -> dict[str, float]:
    stories = made_up_stories(events, seed=0)
    start = time.perf_counter()
    predict = fit_nltk(stories) if name == PEER else fit_predictor(name, stories).predict
    seconds, times = time.perf_counter() - start, []
    for story in made_up_stories(QUERIES * STORY_LENGTH, seed=1):
        query = query_between(story, STORY_LENGTH // 2)
        start = time.perf_counter()
        predict(query)
        times.append(1000 * (time.perf_counter() - start))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / UNITS_IN_A_MEGABYTE
    return {"s": seconds, "mb": megabytes, "median": statistics.median(times), "most": max(times)}


def speed(events: int = EVENTS) -> str:
    found: dict[str, Any] = {}
    for name in (*MODELS, PEER):
        command = [sys.executable, "-m", "benchmarks.prediction_speed", name, str(events)]
        found[name] = json.loads(subprocess.check_output(command))
    rows = [
        [
            name,
            f"{x['s']:.1f} s",
            f"{x['mb']:,.0f} MB",
            f"{x['median']:.1f} ms",
            f"{x['most']:.1f} ms",
        ]
        for name, x in found.items()
    ]
    training, predicting = (found[PEER][key] / found["bigram"][key] for key in ("s", "median"))
    method = (
        f"{events:,} made-up events, a process a model. Memory is the process's peak, events "
        "included. A prediction is the best ten, with evidence. NLTK's row is the skip-bigram "
        f"model without evidence: it takes {training:.1f} times as long as `bigram` to train, "
        f"and {predicting:.1f} times as long to predict."
    )
    header = ["Model", "Training", "Memory", "Prediction, median", "Slowest"]
    return section("Speed of the count models", method, header, rows)


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2]))))
