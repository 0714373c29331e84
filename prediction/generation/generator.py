"""Drafting a script with a language model: the paper's system, and the consensus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from acquisition.corpus.cleaning import clean_name
from acquisition.corpus.records import MODEL_WRITTEN
from loomcore.language.encoder import Encoder, load_encoder
from loomcore.language.remembering import RememberingEncoder
from loomcore.refusal import Place
from prediction.extra import require_neural
from prediction.generation.cleanup.classifiers import FILE_NAME, SHIPPED, Classifiers
from prediction.generation.cleanup.stages import Cleaner
from prediction.generation.consensus import Draft, find_consensus
from prediction.generation.examples import Steps
from prediction.generation.folder import read_card
from prediction.generation.prompts import FORMS, probes, prompt_form
from prediction.generation.settings import DEFAULT_COUNT, DEFAULT_SAMPLES, Training, check_amounts
from prediction.narrative.progress import Progress, no_progress

PROBE_TOKENS = 80


class Probe(NamedTuple):
    prompt: str
    steps: Steps
    """With those that the prompt gave."""


class Generator:
    """A folder that `fine_tune` wrote, or the hub name or folder of any causal model, as it is."""

    def __init__(
        self, model: str | PathLike[str], encoder: Encoder | None = None, *, form: str | None = None
    ) -> None:
        require_neural("Generating")
        self._folder, self._encoder = Path(model), encoder or load_encoder()
        self.card = read_card(self._folder)
        if self.card and not self.card.finished:
            message = "Its training hasn't finished. Run the same `scriptloom fine-tune` again."
            raise Place(str(model)).refusal(message)
        name = self._folder.resolve().name if self._folder.is_dir() else str(model)
        self._training = self.card.training if self.card else Training(name, form or Training.form)
        self._form = prompt_form(self._training.form)
        from prediction.generation.language_model import LanguageModel

        self._model = LanguageModel(str(model))

    def draft(
        self,
        scenario: str,
        *,
        count: int = DEFAULT_COUNT,
        samples: int = DEFAULT_SAMPLES,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> Draft:
        """The script that many samples agree on, and up to `count` of its typical sequences."""
        check_amounts(count, samples)
        cleaner = self.cleaner(scenario)
        written = self.sample(scenario, samples, seed=seed, progress=progress)
        progress(1, "Aligning the samples")
        script, sequences = find_consensus(written, cleaner, count)
        provenance: dict[str, str | float] = {
            "origin": MODEL_WRITTEN,
            "language_model": self._training.base,
            "fine_tuned_on_sequences": self.card.sequences_seen if self.card else 0,
            "samples": samples,
            "seed": seed,
        }
        return Draft(replace(script, provenance={**script.provenance, **provenance}), sequences)

    def sample(
        self, scenario: str, count: int, *, seed: int = 0, progress: Progress = no_progress
    ) -> list[Steps]:
        """Sequences as the model writes them."""
        prompt = self._form.begin(_checked(scenario)) + self._form.opener
        samples = self._model.sample(
            prompt, count, self._form.max_tokens, seed, lambda share: progress(share, "Sampling")
        )
        return [self._form.read(text, complete=complete) for text, complete in samples]

    def cleaner(self, scenario: str) -> Cleaner:
        path = own if (own := self._folder / FILE_NAME).is_file() else SHIPPED
        classifiers = Classifiers.load(path, self._encoder)
        return Cleaner(_checked(scenario), classifiers, RememberingEncoder(self._encoder))

    def probe(
        self, scenario: str, first_steps: Sequence[str] = (), *, seed: int = 0
    ) -> Iterator[Probe]:
        """What the model makes of each of the paper's beginnings and continuations."""
        for beginning, given in probes(_checked(scenario), first_steps):
            (sample,) = self._model.sample(beginning + given, 1, PROBE_TOKENS, seed, lambda _: None)
            text = given + sample.text
            steps = FORMS["sequence"].read(text, complete=sample.complete)
            yield Probe(beginning + given, steps or FORMS["sequence"].read(text))


def _checked(scenario: str) -> str:
    return clean_name(scenario, "name", Place("The scenario"))
