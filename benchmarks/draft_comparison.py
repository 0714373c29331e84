"""How well a draft's comparison finds planted differences, and how often it reports false ones.

Half of a scenario's labelled sequences are the crowd, and the other half stand in for a draft.

Run: python -m benchmarks.draft_comparison
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from acquisition.corpus.records import MODEL_WRITTEN, SequenceRecord, StepKey
from acquisition.formats.reading import read_corpus
from alignment.induction.pipeline import induce_script
from alignment.norms.comparison import ALPHA
from alignment.script.structure import Event
from benchmarks.corpora import corpora_folder, gold_cases
from benchmarks.induction_fitting.scenarios import silver_cases
from benchmarks.markdown import Cell, section
from loomcore.language.encoder import Encoder, RememberingEncoder, load_encoder
from prediction.generator.comparison import DraftComparison, compare_scripts
from prediction.generator.joint_groups import USUAL_SHARE

PADDINGS = (
    "next, one should carefully {} in the usual manner",
    "be sure to {}, taking all the time that is needed",
    "the person then proceeds to {} without delay",
)
PLANTED_AMONG = 6
SEEDS = (3, 4, 5)
LANGUAGES = ("de", "ru", "zh")

Sequences = Sequence[SequenceRecord]


class Halves(NamedTuple):
    people: Sequences
    samples: Sequences


def halves(sequences: Sequences, seed: int) -> Halves:
    drawn = random.Random(seed).sample(sequences, len(sequences))
    return Halves(drawn[::2], [replace(x, id=f"{MODEL_WRITTEN}-{x.id}") for x in drawn[1::2]])


def padded(split: Halves) -> Halves:
    chance = random.Random(0)

    def wordy(one: SequenceRecord) -> SequenceRecord:
        steps = (replace(x, text=chance.choice(PADDINGS).format(x.text.lower())) for x in one.steps)
        return replace(one, steps=tuple(steps))

    return split._replace(samples=list(map(wordy, split.samples)))


def translated(bus: Sequences) -> Iterator[Halves]:
    for language in LANGUAGES:
        (found,) = read_corpus([corpora_folder() / "translated" / f"bus-{language}.csv"]).scenarios
        for seed in (10, 11):
            people = halves(bus, seed).people
            rest = (one for one in found.sequences if one.id not in {x.id for x in people})
            yield Halves(people, [replace(one, id=f"{MODEL_WRITTEN}-{one.id}") for one in rest])


def compared(split: Halves, encoder: Encoder) -> DraftComparison:
    draft, crowd = (induce_script(side, encoder) for side in (split.samples, split.people))
    return compare_scripts(draft, crowd, encoder, {})


def false_findings(split: Halves, encoder: Encoder) -> list[float]:
    """Nothing is planted, and all of a scenario's sequences are split at random."""
    found = compared(split, encoder)
    tested = found.statistics.comparison
    assert tested
    differs = any(one.differs for one in tested.shares + tested.positions + tested.orders)
    return [differs, tested.overall_p < ALPHA, len(found.missed), len(found.invented)]


def planted(split: Halves, encoder: Encoder) -> list[float]:
    """One common event is taken from the samples, and another from the people."""
    common = [name for name, _ in _mentions(split.people).most_common(PLANTED_AMONG)]
    missed, invented = random.Random(common[0]).sample(common, 2)
    split = Halves(_without(split.people, invented), _without(split.samples, missed))
    gold = {StepKey(x.id, y.position): y.event for side in split for x in side for y in x.steps}

    def names(events: Iterable[Event]) -> list[str | None]:
        return [Counter(map(gold.get, event.keys)).most_common(1)[0][0] for event in events]

    def usual(side: Sequences) -> set[str]:
        return {name for name, n in _mentions(side).items() if n >= USUAL_SHARE * len(side)}

    found = compared(split, encoder)
    lacking, added = names(found.missed), names(found.invented)
    return [
        missed in lacking,
        invented in added,
        sum(name in usual(split.samples) for name in lacking),
        sum(name in usual(split.people) for name in added),
        len(set(lacking) & set(added) & usual(split.people)),
    ]


def _mentions(sequences: Sequences) -> Counter[str]:
    """The gold's labels for unrelated steps and for those outside the script name no event."""
    names = (name for one in sequences for name in sorted({x.event or "" for x in one.steps}))
    return Counter(x for x in names if x and not x.lower().startswith(("unrel", "relnscr")))


def _without(sequences: Sequences, event: str) -> Sequences:
    return [replace(x, steps=tuple(y for y in x.steps if y.event != event)) for x in sequences]


def conditions() -> dict[str, list[Halves]]:
    """The thresholds were chosen on the other half of the model-labelled scenarios."""
    gold = gold_cases(corpora_folder())
    splits = [halves(case.labelled(), 0) for case in gold + silver_cases(corpora_folder())[1::2]]
    return {
        "As people wrote": splits,
        "Padded with words": list(map(padded, splits)),
        "In another language": list(translated(gold[1].labelled())),
    }


def _means(scores: Sequence[list[float]]) -> list[Cell]:
    return [len(scores), *map(fmean, zip(*scores, strict=True))]


def main() -> None:
    encoder = RememberingEncoder(load_encoder())
    rows = [
        [name, *_means([planted(one, encoder) for one in splits])]
        for name, splits in conditions().items()
    ]
    header = ["The draft", "Trials", "Missed found", "Invented found"]
    header += ["Falsely missed", "Falsely invented", "Both"]
    print(section("Planted differences", planted.__doc__ or "", header, rows))

    cases = gold_cases(corpora_folder()) + silver_cases(corpora_folder())
    scores = [false_findings(halves(x.sequences, seed), encoder) for x in cases for seed in SEEDS]
    header = ["Splits", "Any corrected difference", "Overall test", "Missed", "Invented"]
    print(section("False findings", false_findings.__doc__ or "", header, [_means(scores)]))


if __name__ == "__main__":
    main()
