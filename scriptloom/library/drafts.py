"""Making, cleaning and comparing drafts, and fine-tuning a generator, with no stored project."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.corpus.records import SequenceRecord
from alignment.script.structure import Script
from loomcore.chat.asking import Chat
from loomcore.language.encoder import RememberingEncoder, load_encoder
from loomcore.messages.progress import Progress, no_progress
from prediction.cleanup.classifiers import SHIPPED, Classifiers
from prediction.cleanup.stages import STAGES, Cleaner
from prediction.formats.step_lists import Steps, by_scenario, scenario_name
from prediction.generator.chat_samples import draft_with_chat
from prediction.generator.consensus import Draft
from prediction.generator.folder import train_generator
from prediction.generator.generator import Generator
from prediction.generator.settings import CHAT_SAMPLES, DEFAULT_COUNT, Training
from scriptloom.library.scripts import FilePath, as_record
from textmapping.stories.english import require_english

if TYPE_CHECKING:
    from scriptloom.library.draft_comparison import Comparison


def draft(
    scenario: str,
    chat: Chat,
    *,
    count: int = DEFAULT_COUNT,
    samples: int = CHAT_SAMPLES,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Draft:
    """Draft a script and its `count` typical sequences with a chat model. This needs no PyTorch.

    Only the scenario's name is sent. Another `seed` asks anew, and the same one reuses the reply.
    """
    return draft_with_chat(
        scenario, chat, count=count, samples=samples, seed=seed, progress=progress
    )


def fine_tune(
    sequences: Iterable[SequenceRecord],
    folder: FilePath,
    *,
    base: str = Training.base,
    form: str = Training.form,
    epochs: float | None = None,
    learning_rate: float = Training.learning_rate,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Generator:
    """Train a generator on records from `read_sequences`. After a stop, the same call goes on."""
    how = Training(str(base), form, epochs, learning_rate, seed)
    train_generator(by_scenario(sequences), Path(folder), how, load_encoder(), progress)
    return Generator(folder)


def clean_steps(steps: Iterable[str], scenario: str, *, stages: Sequence[str] = STAGES) -> Steps:
    """Drop irrelevant and repeated steps, and put the rest in order. This needs no PyTorch."""
    name = scenario_name(scenario)
    require_english("The clean-up", record := as_record(steps, name, 1))
    texts = tuple(step.text for step in record.steps)
    encoder = RememberingEncoder(load_encoder())
    return Cleaner(name, Classifiers.load(SHIPPED, encoder), encoder).clean(texts, stages)


def compare_scripts(
    draft: Script, crowd: Script, *, writers: Mapping[str, str] | None = None
) -> "Comparison":
    """Find the events that a draft covers, misses and invents, and where its order differs.

    `writers` names the person behind each of the crowd's sequences, if some wrote several.
    """
    # SciPy's statistics are slow to import, and drafting doesn't need them.
    from prediction.generator import comparison
    from scriptloom.library.draft_comparison import Comparison

    found = comparison.compare_scripts(draft, crowd, load_encoder(), writers or {})
    return Comparison(found.statistics)
