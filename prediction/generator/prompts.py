"""How a scenario and its steps are written for a language model, and read back from it.

The forms and probes are those of Sancheti and Rudinger (2022), "What do Large Language Models
Learn about Scripts?".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from acquisition.corpus.cleaning import one_line
from loomcore.messages.refusal import unknown

BEGIN_EVENT, END_EVENT = "<BEVENT>", "<EEVENT>"
STEP_NUMBER = re.compile(r"(?:^|(?<=\s))\d{1,2}\.(?=\s|$)")


@dataclass(frozen=True, slots=True)
class PromptForm:
    beginning: str
    """The prompt, with {doing} for "baking a cake" or {do} for "bake a cake"."""
    numbered: bool = True

    def begin(self, scenario: str) -> str:
        doing = scenario.lower()
        do = _plain_form(doing) if "{do}" in self.beginning else ""
        return self.beginning.format(doing=doing, do=do)

    def write(self, steps: Sequence[str]) -> str:
        """Write the steps as they follow the beginning."""
        if self.numbered:
            return f" {with_numbers(steps)}"
        return "".join(f" {BEGIN_EVENT} {step.lower()} {END_EVENT}" for step in steps)

    @property
    def max_tokens(self) -> int:
        """The number of tokens that about twenty steps take."""
        return 150 if self.numbered else 300

    @property
    def opener(self) -> str:
        """The text that stands before the first step."""
        return " 1." if self.numbered else f" {BEGIN_EVENT}"

    def read(self, text: str, *, complete: bool = True) -> tuple[str, ...]:
        """Read the steps of a written text. One that was cut off loses its unfinished step."""
        marks = STEP_NUMBER if self.numbered else re.compile(f"{BEGIN_EVENT}|{END_EVENT}")
        parts = marks.split(text)
        kept = parts if complete else parts[:-1]
        # Without fine-tuning, a model goes on from its list to other things.
        lines = (part.strip().partition("\n")[0] for part in kept)
        return tuple(step for line in lines if (step := one_line(line).lower().rstrip(" .")))


FORMS = {
    "sequence": PromptForm("here is a sequence of events that happen while {doing}:"),
    "expect": PromptForm("these are the things that happen when you {do}:"),
    "ordered": PromptForm("here is an ordered sequence of events that occur when you {do}:"),
    "describe": PromptForm("describe {doing} in small sequences of short sentences:"),
    "direct": PromptForm("{doing}:"),
    "tokens": PromptForm("<SCR> {doing} <ESCR>:"),
    "all-tokens": PromptForm("<SCR> {doing} <ESCR>:", numbered=False),
}
PROBED_FORMS = ("sequence", "expect", "ordered", "describe")


def prompt_form(name: str) -> PromptForm:
    if name not in FORMS:
        raise unknown("prompt form", name, FORMS)
    return FORMS[name]


def with_numbers(steps: Sequence[str]) -> str:
    return " ".join(f"{number}. {step.lower()}" for number, step in enumerate(steps, start=1))


def probes(scenario: str, first_steps: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Yield each beginning with each continuation: none, "1.", the first step, the first two."""
    given = [with_numbers(first_steps[:count]) for count in range(1, len(first_steps) + 1)]
    for name in PROBED_FORMS:
        beginning = FORMS[name].begin(scenario)
        yield beginning, ""
        yield from ((beginning, f" {continuation}") for continuation in ("1.", *given))


def _plain_form(scenario: str) -> str:
    """Turn "baking a cake" into "bake a cake"."""
    from loomcore.language.wordnet import load_wordnet

    first, space, rest = scenario.partition(" ")
    if stem := first.removesuffix("ing") if first.endswith("ing") else "":
        spellings = [stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem), re.sub("y$", "ie", stem)]
        senses = [sense for word in spellings for sense in load_wordnet().lemmas(word, "v")]
        # "singing" could be of "singe" too: the verb in more common use wins.
        first = max(senses, key=lambda sense: sense.count()).name() if senses else first
    return first + space + rest.replace("one's", "your")
