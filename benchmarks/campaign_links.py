"""Do links on the steps that the link task picks help a script more than links on random steps?

Run: python -m benchmarks.campaign_links
"""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import fmean

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from alignment.questions.crowd_items import LinkQuestion, doubtful_links
from alignment.script.scoring import names_an_event, score_script
from benchmarks.corpora import Case, corpora_folder, gold_cases
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.markdown import section

PEOPLE, ACCURACY, SEEDS = 3, 0.8, 3
BUDGETS = (40, 120)

Sequences = dict[str, SequenceRecord]


def simulate(questions: Iterable[LinkQuestion], gold: Sequences, seed: int) -> Iterator[LinkRecord]:
    """Each person answers from the gold labels, or else at random."""
    draw = random.Random(seed)
    for step, other, _ in questions:
        (event,) = (s.event for s in gold[step.sequence].steps if s.position == step.position)
        is_event = names_an_event(event)
        right = next((s.position for s in gold[other].steps if is_event and s.event == event), None)
        for person in range(PEOPLE):
            guess = draw.choice(gold[other].steps).position
            yield LinkRecord(
                "", str(person), step, other, right if draw.random() < ACCURACY else guess
            )


def at_random(gold: Sequences, seed: int) -> Iterator[LinkQuestion]:
    draw = random.Random(seed)
    steps = [StepKey(one.id, step.position) for one in gold.values() for step in one.steps]
    for step in draw.sample(steps, len(steps)):
        yield LinkQuestion(step, draw.choice([other for other in gold if other != step.sequence]))


def scores(case: Case, fit: Fit) -> list[float]:
    gold, script = {one.id: one for one in case.sequences}, fit.induce(case)

    def after(questions: Iterator[LinkQuestion], budget: int, seed: int) -> float:
        links = list(simulate(islice(questions, budget), gold, seed))
        return score_script(fit.induce(case, links), case.sequences).bcubed_f1

    found = [score_script(script, case.sequences).bcubed_f1]
    for budget in BUDGETS:
        found.append(fmean(after(at_random(gold, n), budget, n) for n in range(SEEDS)))
        found.append(fmean(after(doubtful_links(script, ()), budget, n) for n in range(SEEDS)))
    return found


def main() -> None:
    fit, cases = Fits(corpora_folder()).without_gold, gold_cases(corpora_folder())
    rows = {case.name: scores(Case(case.name, case.labelled()), fit) for case in cases}
    rows["mean"] = list(map(fmean, zip(*rows.values(), strict=True)))
    header = [f"{budget} {way}" for budget in BUDGETS for way in ("random", "picked")]
    method = (
        f"B-cubed F1 on the labelled sequences, after {PEOPLE} simulated people answer each "
        f"question, from the gold labels {ACCURACY:.0%} of the time. The weights are fitted on "
        "no gold scenario."
    )
    table = [[name, *row] for name, row in rows.items()]
    print(section("Picking links", method, ["Scenario", "No links", *header], table))


if __name__ == "__main__":
    main()
