"""A generator's folder: a transformers model, its classifiers, and what it was trained on."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, PositiveInt, ValidationError
from safetensors import SafetensorError

from loomcore.files.writing import write_file
from loomcore.language.encoder import Encoder
from loomcore.messages.progress import Progress, no_progress, part_of
from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.wording import counted
from prediction.cleanup.classifiers import FILE_NAME, Classifiers
from prediction.formats.step_lists import Examples
from prediction.generator.settings import Training, is_folder, public_name
from prediction.predictors.extra import require_neural

CARD, CHECKPOINT, LOCK = "generator.json", "checkpoint.safetensors", ".lock"
HALF_WRITTEN = (".*.part", ".tmp*")
"""The files that a killed process leaves, each as large as a checkpoint."""
FORMAT = 1
MIN_SCENARIOS_FOR_CLASSIFIERS = 10
"""With fewer scenarios than this, the shipped classifiers know more than its own would."""


class Card(BaseModel, frozen=True):
    """What a generator was trained on and how, as its folder records it."""

    format: int = FORMAT
    training: Training
    scenarios: list[str]
    sequences: PositiveInt
    digest: str
    """The digest of the sequences, so that a run resumes only on the same ones."""
    finished: bool = False

    @property
    def sequences_seen(self) -> int:
        """How many different sequences it learns from. Less than one epoch draws only some."""
        return min(self.training.sequences_to_see(self.sequences), self.sequences)

    @property
    def summary(self) -> str:
        sequences = counted(self.sequences_seen, "sequence")
        return f"Fine-tuned on {sequences} of {counted(len(self.scenarios), 'scenario')}"


def read_card(folder: Path) -> Card | None:
    """Read the folder's card, or return None for a model that Scriptloom didn't fine-tune."""
    if not (is_folder(str(folder)) and (path := folder / CARD).is_file()):
        return None
    try:
        card = Card.model_validate_json(path.read_bytes())
    except (ValidationError, OSError) as error:
        raise Place(str(path)).refusal("It is damaged. Fine-tune into another folder.") from error
    if card.format > FORMAT:
        raise Place(str(path)).refusal("A later Scriptloom wrote it. Upgrade to that first.")
    return card


def card_for(examples: Examples, how: Training) -> Card:
    if not examples:
        raise Refusal("There are no sequences to learn from. Import or collect some first.")
    content = json.dumps(sorted((name, sorted(some)) for name, some in examples.items()))
    return Card(
        training=replace(how, base=public_name(how.base)),
        scenarios=sorted(examples),
        sequences=sum(map(len, examples.values())),
        digest=hashlib.sha256(content.encode()).hexdigest(),
    )


def train_generator(
    examples: Examples,
    folder: Path,
    how: Training,
    encoder: Encoder,
    progress: Progress = no_progress,
) -> Card:
    """Fine-tune into `folder`. The same call goes on from a checkpoint, or finds its result."""
    require_neural("Fine-tuning")
    card = card_for(examples, how)
    try:
        _check_free(folder, card)
        with FileLock(folder / LOCK, timeout=0):
            _check_free(folder, card)  # Another process may have been quicker.
            for path in [path for pattern in HALF_WRITTEN for path in folder.glob(pattern)]:
                path.unlink()
            if not ((found := read_card(folder)) and found.finished and _has_weights(folder)):
                _train(examples, folder, how, card, encoder, progress)
            (folder / CHECKPOINT).unlink(missing_ok=True)
    except Timeout as error:
        raise Place(str(folder)).refusal("Another process is training into it.") from error
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", error)
        message = f"It can't be written ({cause}). Make room, or choose another folder."
        raise Place(str(folder)).refusal(message) from error
    return card.model_copy(update={"finished": True})


def is_in_training(folder: Path) -> bool:
    try:
        with FileLock(folder / LOCK, timeout=0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def _check_free(folder: Path, card: Card) -> None:
    """Refuse a folder that holds something else. A run that learned nothing leaves it free."""
    place, found = Place(str(folder)), read_card(folder)
    if not folder.is_file() and all(path.name in (LOCK, CARD) for path in folder.glob("*")):
        return
    if not found:
        raise place.refusal("It holds something else. Choose a new or empty folder.")
    if found.model_copy(update={"finished": False}) != card:
        was = asdict(found.training).items() - asdict(card.training).items()
        settings = (f"{x.replace('_', ' ')} {'unset' if y is None else y}" for x, y in sorted(was))
        cause = ", ".join(settings) or "other sequences"
        raise place.refusal(f"Its generator was trained with {cause}. Choose another folder.")


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors"))


def _train(
    examples: Examples,
    folder: Path,
    how: Training,
    card: Card,
    encoder: Encoder,
    progress: Progress,
) -> None:
    from prediction.generator.fine_tuning import fine_tune
    from prediction.generator.language_model import LanguageModel

    progress(0, "Loading the language model")
    model = LanguageModel(how.base, to_train=True)
    _write_card(folder, card)
    fine_tune(model, examples, how, folder / CHECKPOINT, part_of(progress, 0.02, 0.95))
    model.save(folder)
    if len(examples) >= MIN_SCENARIOS_FOR_CLASSIFIERS:
        progress(0.95, "Fitting the classifiers")
        Classifiers.fit(examples, encoder).save(folder / FILE_NAME)
    _write_card(folder, card.model_copy(update={"finished": True}))


def _write_card(folder: Path, card: Card) -> None:
    write_file(folder / CARD, card.model_dump_json(indent=1).encode())
