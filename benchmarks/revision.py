"""How well a chat model revises scripts: `python -m benchmarks.revision FOLDER [SCENARIO...]`.

It writes prompts to FOLDER, for a model that sees nothing else, and scores once each has its reply.
The scripts come from weights that were fitted without their scenario. For comparison, the model
also gets the raw sequences alone.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer
from tokenizers import Tokenizer

from acquisition.corpus.cleaning import free_slug
from alignment.decisions.working import DOUBTFUL_BELOW
from alignment.revision.standalone import revise_script
from alignment.script.assembly import assemble
from alignment.script.participants import find_participants
from alignment.script.scoring import score_script
from alignment.script.structure import Description, Event, Script
from benchmarks.corpora import DESCRIPT_GOLD, Case, corpora_folder, gold_cases
from benchmarks.induction_fitting.fits import Fits
from benchmarks.induction_fitting.scenarios import silver_cases
from benchmarks.markdown import section
from loomcore.chat.asking import Chat, RepliesNeeded
from loomcore.chat.prompts import Prompt, quoted, shaped
from loomcore.messages.refusal import Refusal

COLUMNS = ("Induced", "Model alone", "Revised", "Order F1", "Doubtful", "Tokens", "Tokens, alone")
ALONE = """
People wrote down the steps of an everyday activity, a person a line. Group the steps that \
describe the same event, as the paraphrase sets of a script. Number the events, and give each \
person's steps their events' numbers in order, with 0 for a step that belongs to none.
"""


def measure(case: Case, fits: Fits, folder: Path) -> list[float] | None:
    fit, scripts = fits.without(case.name), {}
    induced = fit.induce(case)
    induced = replace(induced, participants=find_participants(induced, fit.encoder))
    for way, work in {
        "alone": lambda chat: chat.ask([_alone_prompt(case)])[0],
        "revised": lambda chat: revise_script(induced, chat, fit.encoder, placing=fit.networks[1])[
            0
        ],
    }.items():
        try:
            scripts[way] = work(Chat.in_folder(folder / way, by_hand=True))
        except RepliesNeeded as needed:
            print(*(slot.prompt_name for slot in needed.slots), sep="\n", file=sys.stderr)
    if len(scripts) < 2:
        return None
    scores = [score_script(one, case.sequences) for one in (induced, *scripts.values())]
    steps = [step for step, _ in scripts["revised"].placements()]
    doubtful = fmean((step.confidence or 0) < DOUBTFUL_BELOW for step in steps)
    sizes = (_tokens(folder / way) for way in ("revised", "alone"))
    return [*(one.bcubed_f1 for one in scores), scores[-1].order_f1, doubtful, *sizes]


def _alone_prompt(case: Case) -> Prompt[Script]:
    def read(fields: dict[str, Any]) -> Script:
        numbers, members = shaped(dict[int, list[int]], fields.get("people", {})), defaultdict(list)
        for person, one in enumerate(case.sequences, 1):
            if len(numbers.get(person, ())) != len(one.steps):
                raise Refusal(f"Person {person} has {len(one.steps)} steps.")
            for step, number in zip(one.steps, numbers[person], strict=True):
                members[number].append(Description(one.id, step.position, step.text))
        unassigned = members.pop(0, [])
        events = [Event(str(number), "", tuple(steps)) for number, steps in members.items()]
        return assemble(case.name, events, unassigned)

    rows = (" | ".join(quoted(step.text) for step in one.steps) for one in case.sequences)
    data = [case.sequences[0].scenario, *(f"{n}: {row}" for n, row in enumerate(rows, 1))]
    form = '"events": {"1": "its name"},\n"people": {"1": [1, 4, 0, 7]}'
    return Prompt("Group the steps", ALONE, "\n".join(data), form, read, 4_000)


def _tokens(folder: Path) -> int:
    texts = (path.read_text(encoding="utf-8") for path in folder.glob("*.txt"))
    return sum(len(_tokenizer().encode(text)) for text in texts)


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_pretrained("openai-community/gpt2")


def main(folder: Path, scenarios: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Score revisions of the five gold scenarios, or of these gold or model-labelled ones."""
    corpora = corpora_folder()
    cases = {free_slug(case.name): case for case in (*gold_cases(corpora), *silver_cases(corpora))}
    fits = Fits(corpora)
    found = {x: measure(cases[x], fits, folder / x) for x in scenarios or DESCRIPT_GOLD}
    rows = {name: row for name, row in found.items() if row}
    if len(rows) < len(found):
        sys.exit("These prompts need their replies.")
    rows["Mean"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    note = "B-cubed F1, and more of the revised script. Tokens are GPT-2's, in and out."
    table = ([name, *row[:-2], *(f"{x:,.0f}" for x in row[-2:])] for name, row in rows.items())
    print(section("Revising with a chat model", note, ["Scenario", *COLUMNS], table))


if __name__ == "__main__":
    typer.run(main)
