"""How far the matching behind coverage can be trusted, and whether the classifiers flag better.

Run: python -m benchmarks.generation_checks
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import numpy as np

from acquisition.quality.comparisons import MIN_REFERENCES, flag_writings
from acquisition.quality.flags import Writing
from alignment.script.assembly import assemble
from alignment.script.structure import Description, Event
from benchmarks.campaign_flags import Scenarios, halves
from benchmarks.campaign_planting import REAL, plant
from benchmarks.corpora import DESCRIPT_GOLD, Case, corpora_folder, gold_cases
from benchmarks.markdown import Cell, section
from loomcore.language.encoder import Encoder, RememberingEncoder, load_encoder
from loomcore.language.steps.encoder import for_steps
from prediction.cleanup.classifiers import Classifiers
from prediction.cleanup.judging import judge_steps, mean_relevance, order_evidence
from prediction.cleanup.stages import Cleaner
from prediction.generator.evaluation.crowd_events import CrowdEvents

FLAGS = {"other scenario": ("off topic", mean_relevance), "shuffled": ("odd order", order_evidence)}


def matching(case: Case, other: Case, encoder: Encoder) -> list[float]:
    """Half of the gold sequences make the script, and the other half's steps are matched to it."""
    sets = defaultdict(list)
    for one in case.labelled()[::2]:
        for step in one.steps:
            sets[step.event].append(Description(one.id, step.position, step.text))
    events = [Event(name, name, tuple(steps)) for name, steps in sets.items() if name]
    crowd = CrowdEvents(assemble(case.name, events), encoder)
    asked = [step for one in case.labelled()[1::2] for step in one.steps if step.event]
    found = zip(asked, crowd.find([step.text for step in asked]), strict=True)
    right = [crowd.script.events[at].id == step.event for step, at in found if at is not None]
    strays = crowd.find([step.text for one in other.labelled() for step in one.steps])
    return [len(right) / len(asked), fmean(right), fmean(at is not None for at in strays)]


def flag_rows(
    fitted: Classifiers, scenarios: Scenarios, size: int, encoder: Encoder
) -> Iterator[list[Cell]]:
    seen = defaultdict(list)
    for name, real in scenarios.items():
        foreign = [steps for other in scenarios if other != name for steps in scenarios[other]]
        for seed in range(10):
            sample = random.Random(seed).sample(real, min(size, len(real)))
            answers = [x for x in plant(sample, foreign, 1, name + str(seed)) if x.kind != "copied"]
            writings = {key: Writing(str(key), one.steps) for key, one in enumerate(answers)}
            steps = for_steps(encoder)
            found = flag_writings(name, writings, writings, [], encoder, step_encoder=steps)
            for key, flags in found.items():
                given = Cleaner(name, fitted, encoder), answers[key].steps
                seen[answers[key].kind].append(({flag.kind for flag in flags}, given))
    for kind, (flag, fit) in FLAGS.items():
        compared = [fmean(flag in kinds for kinds, _ in seen[x]) for x in (REAL, kind)]
        if size < MIN_REFERENCES:
            verdicts = [[judge_steps(*given) for _, given in seen[x]] for x in (REAL, kind)]
            classified = [fmean(bool(x and x.kind == flag) for x in some) for some in verdicts]
        else:
            fits = [np.array([fit(*given) for _, given in seen[x]]) for x in (REAL, kind)]
            classified = [float((x < np.quantile(fits[0], compared[0])).mean()) for x in fits]
        yield [kind, size, *compared, *classified]


def main() -> None:
    encoder = RememberingEncoder(load_encoder())
    cases = gold_cases(corpora_folder())[: len(DESCRIPT_GOLD)]
    shares = np.mean(
        [matching(case, cases[i - 1], encoder) for i, case in enumerate(cases)], axis=0
    )
    header = ["Steps matched", "Of those, to their gold event", "Another scenario's matched"]
    print(section("Matching", matching.__doc__ or "", header, [shares.tolist()]))

    training, held_out = halves()
    fitted = Classifiers.fit(training, encoder)
    rows = [row for size in (5, 25, 100) for row in flag_rows(fitted, held_out, size, encoder)]
    method = (
        "On 20 scenarios that neither was fitted on. With few answers the classifiers have their "
        "own thresholds. With more they may flag as many real ones as the comparison does."
    )
    header = ["Planted", "Answers", "Real flagged", "Caught", "Classifier: real flagged", "Caught"]
    print(section("Flags", method, header, sorted(rows)))


if __name__ == "__main__":
    main()
