"""The files that a project of each size is built from."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from acquisition.formats.links_table import write_links
from acquisition.formats.reading import read_corpus
from acquisition.formats.steps_table import write_steps
from benchmarks.corpora import DESCRIPT_GOLD, Case, corpora_folder
from textmapping.formats.inscript import FULL_NAMES

FOCUS = FULL_NAMES["cake"]
"""The scenario of every case that is about one."""
DEEP = (FOCUS, FULL_NAMES["bus"])
"""These scenarios get more sequences with the size. Of the others, there are more."""
OPENINGS = ("", "Then ", "Next, ", "Now ", "Just ", "Also ", "So ", "And ", "Simply ", "Go and ")
SHARE_OF_NOUNS_SWAPPED = 0.3
STORY_WITH_A_GAP = "I bought flour and eggs. I mixed them in a bowl. ___ Then I ate the cake."
PILOT_SEQUENCES, PILOT_STORIES = 10, 3


class Size(NamedTuple):
    copies: int
    crowd: int
    """People in the largest campaign. Decisions, corrections and jobs grow with it."""
    is_pilot: bool = False


SIZES = {"small": Size(1, 10, is_pilot=True), "usual": Size(1, 100), "tenfold": Size(10, 1000)}


@dataclass(frozen=True)
class Inputs:
    folder: Path

    @property
    def everything(self) -> Path:
        return self.folder / "all"

    @property
    def steps(self) -> Path:
        """The focus scenario's steps with their gold labels. The files below are its alone too."""
        return self.folder / "steps.csv"

    @property
    def links(self) -> Path:
        return self.folder / "links.csv"

    @property
    def script(self) -> Path:
        return corpora_folder() / "bench" / "cake" / "script.json"

    @property
    def tiny_model(self) -> Path:
        return self.folder / "tiny model"

    @property
    def blank_model(self) -> Path:
        return self.folder / "blank"

    def stories(self, part: str) -> Path:
        return self.everything / FOCUS / part

    def write(self, size: Size) -> None:
        cases = list(_cases(size))
        self.everything.mkdir(parents=True)
        _write_tables(self.everything, cases)
        _write_tables(self.folder, [case for case in cases if case.name == FOCUS])
        for short in ["cake", "bus"] if size.is_pilot else DESCRIPT_GOLD:
            for part in ("train", "test"):
                paths = sorted((corpora_folder() / "bench" / short / part).glob("*.xml"))
                for path in paths[:PILOT_STORIES] if size.is_pilot else paths:
                    for copy in range(size.copies):
                        _write_story(path, FULL_NAMES[short], copy, self.everything)


def _cases(size: Size) -> Iterator[Case]:
    for found in read_corpus([corpora_folder() / "descript"]).scenarios:
        case = Case(found.name, found.sequences, found.links)
        if not size.is_pilot:
            yield from (_copy(case, copy) for copy in range(size.copies))
        elif case.name in DEEP:
            yield replace(case.sample(PILOT_SEQUENCES, seed=0), links=case.links)


def _name(scenario: str, copy: int) -> str:
    return f"{scenario} {copy + 1}" if copy and scenario not in DEEP else scenario


def _copy(case: Case, copy: int) -> Case:
    """Each copy has another opening, so that no two share a text."""
    name, mark = _name(case.name, copy), f"-{copy}" if copy else ""

    def sequence(one: SequenceRecord) -> SequenceRecord:
        steps = tuple(replace(step, text=OPENINGS[copy] + step.text) for step in one.steps)
        return SequenceRecord(name, one.id + mark, steps)

    def link(one: LinkRecord) -> LinkRecord:
        step = StepKey(one.step.sequence + mark, one.step.position)
        return replace(one, scenario=name, step=step, other_sequence=one.other_sequence + mark)

    return Case(name, list(map(sequence, case.sequences)), list(map(link, case.links)))


def _write_tables(folder: Path, cases: list[Case]) -> None:
    with (folder / "steps.csv").open("w", encoding="utf-8", newline="") as file:
        write_steps(file, (one for case in cases for one in case.sequences), with_events=True)
    with (folder / "links.csv").open("w", encoding="utf-8", newline="") as file:
        write_links(file, (one for case in cases for one in case.links))


def _write_story(source: Path, scenario: str, copy: int, folder: Path) -> None:
    """In a copy some nouns change places, so that its clauses are new and its labels still fit."""
    story, chance = etree.parse(source), random.Random(f"{source.name} {copy}")
    story.getroot().set("scenario", _name(scenario, copy))
    nouns = story.xpath("//token[pos/@type='NN']") if copy else []
    words = [noun.get("content") for noun in nouns]
    for noun in nouns:
        if chance.random() < SHARE_OF_NOUNS_SWAPPED:
            noun.set("content", chance.choice(words))
    target = folder / _name(scenario, copy) / source.parent.name / f"{source.stem}_{copy}.xml"
    target.parent.mkdir(parents=True, exist_ok=True)
    story.write(target, encoding="UTF-8", xml_declaration=True)
