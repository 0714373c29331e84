"""A language model of two small layers, so that the cases time our code and not a large model's."""

import json
from pathlib import Path

import scriptloom
from acquisition.models import Scenario
from benchmarks.everything.inputs import FOCUS, Inputs
from tests.generation.tiny_model import LEARNING_RATE, write_tiny_model
from tests.support.data import SAMPLE

KNOWN = "making tea"
BRIEFLY = 0.2
"""The number of epochs in a brief training."""


def tiny_model(inputs: Inputs) -> Path:
    """Return a model that has learned the sample. It is made once, and kept with the inputs."""
    if not (folder := inputs.tiny_model).exists():
        blank, sequences = write_tiny_model(inputs.blank_model), scriptloom.read_sequences(SAMPLE)
        scriptloom.fine_tune(sequences, folder, base=blank, epochs=15, learning_rate=LEARNING_RATE)
    return folder


def fine_tune_project(inputs: Inputs) -> None:
    others = list(Scenario.objects.exclude(name=FOCUS).values_list("name", flat=True))
    scriptloom.Project().fine_tune(base=str(tiny_model(inputs)), epochs=BRIEFLY, leave_out=others)


def write_fold(out: Path) -> list[object]:
    """Write a file of folds, and return the arguments for the evaluations."""
    (folds := out / "folds.json").write_text(json.dumps({"1": [KNOWN]}))
    return [SAMPLE, "--folds", folds]
