"""How many model-written answers the flags catch when pasted, and how many of people's they mark.

Run: python -m benchmarks.campaign_chatbots
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from acquisition.contributors.entries import LIST_MARK
from acquisition.quality.chatbots import flag_chatbot
from acquisition.quality.flags import flag_keys
from benchmarks.corpora import DESCRIPT_GOLD, corpora_folder, descript, gold_cases
from benchmarks.markdown import Cell, section
from textmapping.formats.reading import read_stories

FOLDER = Path(__file__).with_name("chatbot_answers")
HEADING = re.compile(r"^=== (steps|story), (\w+)\n", re.MULTILINE)
SETS = ("development", "test", "second_test")
"""Rules are chosen on the first. The last was written without sight of the others."""
STYLES = ("markdown", "framed", "rendered", "plain")


class Written(NamedTuple):
    lines: Sequence[str]
    is_story: bool
    style: str = ""

    @property
    def reads_as_a_chatbots(self) -> bool:
        return bool(flag_chatbot(self.lines, is_story=self.is_story))

    def is_flagged_with(self, presses: int) -> bool:
        return self.reads_as_a_chatbots or bool(flag_keys(sum(map(len, self.lines)), presses))


def model_written(name: str) -> list[Written]:
    """Read a set of answers, as they are stored after one paste into the page."""
    _, *parts = HEADING.split((FOLDER / f"{name}.txt").read_text(encoding="utf-8"))
    return [
        Written(
            text.splitlines() if task == "story" else pasted_steps(text), task == "story", style
        )
        for task, style, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]


def peoples(corpora: Path) -> dict[str, list[Written]]:
    """Read people's answers by group. The rules were chosen on the groups whose names say so."""
    chosen_on = {case.sequences[0].scenario for case in gold_cases(corpora)}
    sequences = [
        (case.name in chosen_on, Written([step.text for step in one.steps], False))
        for case in descript(corpora)
        for one in case.sequences
    ]
    narratives = (corpora / "bench" / "narratives.jsonl").read_text(encoding="utf-8").splitlines()
    return {
        "DeScript, all": [one for _, one in sequences],
        "DeScript, development": [one for is_seen, one in sequences if is_seen],
        "DeScript, held out": [one for is_seen, one in sequences if not is_seen],
        "InScript, development": _inscript(corpora, "train"),
        "InScript, held out": _inscript(corpora, "test"),
        "MCScript, development": [Written([json.loads(line)["text"]], True) for line in narratives],
    }


def _inscript(corpora: Path, part: str) -> list[Written]:
    """Read InScript's stories without its line breaks, which aren't those of its writers."""
    stories = read_stories([corpora / "bench" / name / part for name in DESCRIPT_GOLD])
    return [Written([story.text.replace("\n", " ")], True) for story in stories]


def _caught(name: str) -> Iterator[list[Cell]]:
    answers = model_written(name)
    groups = {"all": answers, "steps": [one for one in answers if not one.is_story]}
    groups["stories"] = [one for one in answers if one.is_story]
    groups |= {style: [one for one in answers if one.style == style] for style in STYLES}
    for group, some in groups.items():
        by_text = sum(one.reads_as_a_chatbots for one in some)
        with_keys = sum(one.is_flagged_with(presses=0) for one in some)
        yield [name, group, len(some), by_text / len(some), with_keys / len(some)]


def _marked(name: str, answers: Sequence[Written]) -> list[Cell]:
    by_text = sum(one.reads_as_a_chatbots for one in answers)
    swiped = sum(one.is_flagged_with(len(" ".join(one.lines).split())) for one in answers)
    return [name, len(answers), by_text / len(answers), swiped / len(answers)]


def pasted_steps(text: str) -> list[str]:
    """The steps that the page's script makes of a paste. A browser test compares the two."""
    lines = (re.sub(LIST_MARK, "", line).strip() for line in re.split(r"[\r\n]+", text))
    return [line for line in lines if line]


def main() -> None:
    method = (
        "The share of model-written answers that get a flag. A paste brings no key presses, so "
        "the last column is what a browser with JavaScript gives."
    )
    header = ["Set", "Answers", "Count", "Text alone", "With the key count"]
    print(section("Caught", method, header, [row for name in SETS for row in _caught(name)]))
    method = (
        "The share of people's answers that get a flag. These corpora have no key counts: the "
        "last column simulates one press for each word, as in swipe typing."
    )
    rows = [_marked(*group) for group in peoples(corpora_folder()).items()]
    print(section("Marked", method, ["Corpus", "Count", "Text alone", "With a press a word"], rows))


if __name__ == "__main__":
    main()
