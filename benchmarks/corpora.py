"""The public corpora, and the inputs that benchmarks make from them."""

import os
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from acquisition.formats.reading import read_corpus
from acquisition.formats.steps_table import write_steps
from loomcore.messages.refusal import Refusal

DESCRIPT_GOLD = ("cake", "bus", "tree", "haircut", "grocery")
OTHER_GOLD = "gas"
OPENINGS = ("", "Then ", "Next, ", "Now ")


@dataclass(frozen=True)
class Case:
    """One scenario's sequences, with their gold labels."""

    name: str
    sequences: Sequence[SequenceRecord]
    links: Sequence[LinkRecord] = ()
    second_events: Mapping[StepKey, str] = field(default_factory=dict)
    tracks: Mapping[str, str] = field(default_factory=dict)
    """The track of each sequence that has one. Only a model's labels give these two."""

    def labelled(self) -> list[SequenceRecord]:
        return [one for one in self.sequences if any(step.event for step in one.steps)]

    def sample(self, size: int, seed: int) -> "Case":
        """Draw labelled sequences, and others only where there are too few."""
        shuffled = random.Random(seed).sample(self.sequences, len(self.sequences))
        labelled = {one.id for one in self.labelled()}
        drawn = sorted(shuffled, key=lambda one: one.id not in labelled)[:size]
        return replace(self, sequences=drawn, links=())


def corpora_folder() -> Path:
    folder = Path(os.environ.get("SCRIPTLOOM_CORPORA", ""))
    if not (folder / "bench").is_dir():
        raise Refusal('Set SCRIPTLOOM_CORPORA to the folder that holds "bench" and "descript".')
    return folder


@cache
def gold_cases(corpora: Path) -> list[Case]:
    cases = []
    for name in (*DESCRIPT_GOLD, OTHER_GOLD):
        files = [corpora / "bench" / name / file for file in ("gold.csv", "links.csv")]
        (found,) = read_corpus(file for file in files if file.exists()).scenarios
        cases.append(Case(name, found.sequences, found.links))
    return cases


@cache
def descript(corpora: Path) -> list[Case]:
    scenarios = read_corpus([corpora / "descript" / "esds"]).scenarios
    return [Case(found.name, found.sequences) for found in scenarios]


def one_large_scenario(corpora: Path, steps: int) -> list[SequenceRecord]:
    """Make one scenario of DeScript's sequences, repeated with new openings for new texts."""
    originals = [one for case in descript(corpora) for one in case.sequences]
    sequences: list[SequenceRecord] = []
    for opening, one in product(OPENINGS, originals):
        if steps <= 0:
            break
        reworded = tuple(replace(step, text=opening + step.text) for step in one.steps[:steps])
        sequences.append(SequenceRecord("everything", str(len(sequences) + 1), reworded))
        steps -= len(reworded)
    return sequences


def write_input(path: Path, sequences: Iterable[SequenceRecord]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_steps(file, sequences, with_events=False)
    return path
