"""Drafting with a chat model, which writes many samples in one reply and needs no fine-tuning."""

import re
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from loomcore.chat.asking import Chat
from loomcore.chat.prompts import Prompt, quoted, shaped
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from prediction.formats.step_lists import Steps, scenario_name
from prediction.generator.consensus import Draft, consensus_of
from prediction.generator.settings import CHAT_SAMPLES, DEFAULT_COUNT, check_amounts

FEWEST_STEPS, MOST_STEPS, LONGEST_STEP = 2, 40, 200
LEAST_SHARE = 2 / 3
"""Of the sequences asked for. Models don't count well, and a few less change little."""
TOKENS_A_SEQUENCE = 70
LIST_MARK = re.compile(r"^(?:\d{1,2}[.)]|[-*\u2022]) ")
TASK = """\
We study script knowledge: what people take to be the usual steps of an everyday activity.

Imagine that {size} different people are each asked to list, in order, the steps of the activity \
that is named in the data. Write their {size} sequences.

- Each is one person's whole account, from start to end, in 5 to 12 steps.
- A step is one action in a few plain words, like a command: "open the door". Use lower case \
except in names, and no numbers before the steps.
- Let the people differ as real ones do: in their words, in how much detail they give, in the \
steps that they skip, and in the order where it is free. No two sequences are the same.
- Keep what is usual common and what is unusual rare. If there are several ways to do it, give \
each about its real share.
- Write in the language of the activity's name.

This is group {group} of survey {seed}. Every group and survey has other people."""
FORM = """"sequences": [
["first step", "second step", ...],
...]"""


def draft_with_chat(
    scenario: str,
    chat: Chat,
    *,
    count: int = DEFAULT_COUNT,
    samples: int = CHAT_SAMPLES,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Draft:
    """Draft the script that a chat model's samples agree on. Only the scenario's name is sent.

    The samples skip the clean-up, whose classifiers know less than a chat model does.
    """
    from loomcore.language.encoder import RememberingEncoder, load_encoder

    check_amounts(count, samples)
    name = scenario_name(scenario)
    groups = chat.ask(sample_prompts(name, samples, seed), report=progress)
    written = [steps for group in groups for steps in group]
    progress(1, "Aligning the samples")
    draft = consensus_of(name, written, RememberingEncoder(load_encoder()), count)
    return draft.credited_to(chat.model, samples=len(written), seed=seed)


def sample_prompts(scenario: str, samples: int, seed: int) -> list[Prompt[list[Steps]]]:
    """Whole groups come first, so that a larger draft reuses a smaller one's replies."""
    sizes = [min(samples - done, CHAT_SAMPLES) for done in range(0, samples, CHAT_SAMPLES)]
    return [
        Prompt(
            f"Write {counted(size, 'sequence')}" + (f", group {group}" if group > 1 else ""),
            TASK.format(size=size, group=group, seed=seed),
            f"The activity: {quoted(scenario)}",
            FORM,
            partial(_read, size),
            size * TOKENS_A_SEQUENCE,
        )
        for group, size in enumerate(sizes, start=1)
    ]


def _checked_step(text: str) -> str:
    step = LIST_MARK.sub("", quoted(text)).rstrip(" .")
    if not any(map(str.isalnum, step)) or len(step) > LONGEST_STEP:
        raise ValueError(f"a step needs a word, and at most {LONGEST_STEP} characters")
    return step


_Step = Annotated[str, AfterValidator(_checked_step)]


class _Samples(BaseModel):
    sequences: list[Annotated[list[_Step], Field(min_length=FEWEST_STEPS, max_length=MOST_STEPS)]]


def _read(size: int, fields: dict[str, Any]) -> list[Steps]:
    """A sequence counts once, so a model that repeats itself makes no agreement."""
    different = list(dict.fromkeys(map(tuple, shaped(_Samples, fields).sequences)))
    if len(different) < LEAST_SHARE * size:
        found = counted(len(different), "different sequence")
        raise Refusal(f"It has {found}, and the prompt asks for {size}.")
    return different[:size]
