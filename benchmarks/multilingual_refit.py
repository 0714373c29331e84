"""Fits the multilingual step encoder, and writes its difference into the package.

    python -m benchmarks.multilingual_refit

It needs the `neural` extra and twenty minutes. The stages stay in the user's cache, in
`multilingual-fits`. Delete that folder after changing the data or this recipe.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from platformdirs import user_cache_path
from safetensors.numpy import load_file, save

from benchmarks.corpora import Case, corpora_folder, gold_cases
from benchmarks.induction_fitting import scenarios
from benchmarks.induction_fitting.encoder import Sources, StepNetwork
from loomcore.files.writing import write_file
from loomcore.language.encoder import load_encoder
from loomcore.language.model_files import MULTILINGUAL_ENCODER
from loomcore.language.steps.encoder import FOR_ANY_LANGUAGE

FROZEN_LAYERS = 3
FIRST_STAGE, SECOND_STAGE = (1_700, 0.002), (350, 0.001)
"""The number of batches, and the highest rate. Only the second stage has people's labels."""
FOR_DEVELOPMENT = (
    "doing laundry",
    "eating in a fast food restaurant",
    "going to the dentist",
    "ordering a pizza",
)
"""The settings were chosen on translations of these, so they stay out."""


def fitted_difference(without: str = "") -> Path:
    """The difference from every labelled scenario but the gold one of this name."""
    gold = [case for case in gold_cases(corpora_folder()) if case.name != without]
    first = _stage("first-stage", (), FIRST_STAGE)
    return _stage(f"without-{without}" if without else "everything", gold, SECOND_STAGE, first)


def _stage(
    name: str, gold: Sequence[Case], length: tuple[int, float], start: Path | None = None
) -> Path:
    path = user_cache_path("scriptloom") / "multilingual-fits" / f"{name}.safetensors"
    if not path.exists():
        torch.set_num_threads(1)  # Their number would change the rounding.
        network = StepNetwork(load_encoder(MULTILINGUAL_ENCODER), FROZEN_LAYERS)
        if start:
            learned = load_file(start)
            network.learned = {x: torch.tensor(learned[x]).float() for x in network.learned}
        network.fit(sources := _sources(gold), *length)
        write_file(path, save(network.difference(sources)))
    return path


def _sources(gold: Sequence[Case]) -> Sources:
    silver = scenarios.silver_cases(corpora_folder())
    return [
        (4, [case for case in silver if case.name not in FOR_DEVELOPMENT]),
        (3, scenarios.written_cases()),
        (3, scenarios.translated_cases()),
        (6, scenarios.translated_sequence_cases()),
        *([(4, gold)] if gold else []),
    ]


if __name__ == "__main__":
    write_file(FOR_ANY_LANGUAGE.difference, fitted_difference().read_bytes())
