"""The generator, which samples sequences from a language model and drafts scripts from them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from loomcore.language.encoder import Encoder, RememberingEncoder, load_encoder
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Place
from prediction.cleanup.classifiers import FILE_NAME, SHIPPED, Classifiers
from prediction.cleanup.stages import Cleaner
from prediction.formats.step_lists import Steps, english_name
from prediction.generator.consensus import Draft, find_consensus
from prediction.generator.folder import read_card
from prediction.generator.prompts import FORMS, probes, prompt_form
from prediction.generator.settings import (
    DEFAULT_COUNT,
    DEFAULT_SAMPLES,
    Training,
    check_amounts,
    public_name,
)
from prediction.predictors.extra import require_neural

PROBE_TOKENS = 80


class Probe(NamedTuple):
    prompt: str
    steps: Steps
    """The steps that the model wrote, after those that the prompt gave."""


class Generator:
    """A language model that drafts scripts.

    `model` is a folder that `fine_tune` wrote, or the hub name or folder of any causal model.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        encoder: Encoder | None = None,
        *,
        form: str | None = None,
    ) -> None:
        require_neural("Generating")
        self.card, self._encoder = read_card(Path(model)), encoder or load_encoder()
        if self.card and not self.card.finished:
            message = "Its training hasn't finished. Run the same `scriptloom fine-tune` again."
            raise Place(str(model)).refusal(message)
        own = Path(model, FILE_NAME)
        self._classifiers = own if self.card and own.is_file() else SHIPPED
        if self.card:
            self._training = self.card.training
        else:
            self._training = Training(public_name(str(model)), form or Training.form)
        self._form = prompt_form(self._training.form)
        from prediction.generator.language_model import LanguageModel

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
        """Draft the script that many samples agree on, with up to `count` typical sequences."""
        check_amounts(count, samples)
        cleaner = self.cleaner(scenario)
        written = self.sample(scenario, samples, seed=seed, progress=progress)
        progress(1, "Aligning the samples")
        return find_consensus(written, cleaner, count).credited_to(
            self._training.base,
            fine_tuned_on_sequences=self.card.sequences_seen if self.card else 0,
            samples=samples,
            seed=seed,
        )

    def sample(
        self, scenario: str, count: int, *, seed: int = 0, progress: Progress = no_progress
    ) -> list[Steps]:
        """Sample sequences as the model writes them, with no clean-up."""
        prompt = self._form.begin(english_name(scenario)) + self._form.opener
        samples = self._model.sample(prompt, count, self._form.max_tokens, seed, progress)
        return [self._form.read(text, complete=complete) for text, complete in samples]

    def cleaner(self, scenario: str) -> Cleaner:
        classifiers = Classifiers.load(self._classifiers, self._encoder)
        return Cleaner(english_name(scenario), classifiers, RememberingEncoder(self._encoder))

    def probe(
        self, scenario: str, first_steps: Sequence[str] = (), *, seed: int = 0
    ) -> Iterator[Probe]:
        """Show what the model makes of each of the paper's beginnings and continuations."""
        for beginning, given in probes(english_name(scenario), first_steps):
            (sample,) = self._model.sample(beginning + given, 1, PROBE_TOKENS, seed)
            text = given + sample.text
            steps = FORMS["sequence"].read(text, complete=sample.complete)
            yield Probe(beginning + given, steps or FORMS["sequence"].read(text))
