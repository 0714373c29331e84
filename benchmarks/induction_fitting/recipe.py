"""What the step encoder learns from, in two stages: written activities, then mostly real steps."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray

from benchmarks.corpora import Case
from benchmarks.induction_fitting.encoder import StepNetwork
from benchmarks.induction_fitting.scenarios import (
    paraphrase_cases,
    written_cases,
    written_for_networks,
)
from loomcore.files.writing import replacing
from loomcore.language.encoder import DEFAULT_ENCODER, load_encoder

FIRST_STAGE, SECOND_STAGE = (2000, 0.003), (600, 0.0015)
"""The number of batches, and the highest rate."""


def fit_difference(
    real: Sequence[Case], more_written: Sequence[Case], first_stage: Path
) -> dict[str, NDArray[np.generic]]:
    """`first_stage` keeps the result of that stage, which is the same for all fits."""
    torch.set_num_threads(1)  # Their number would change the rounding.
    network = StepNetwork(load_encoder(DEFAULT_ENCODER))
    written = [case for case in written_cases() if case not in written_for_networks()]
    with FileLock(f"{first_stage}.lock"):
        if not first_stage.exists():
            print("Fitting the stage that all encoders share ...", file=sys.stderr)
            network.start_from(written)
            network.fit([(4, written), (1, paraphrase_cases())], *FIRST_STAGE)
            with replacing(first_stage) as draft:
                torch.save(network.learned, draft)
    network.learned = torch.load(first_stage)
    torch.manual_seed(0)
    sources = [(12, real), (3, written), (2, more_written), (1, paraphrase_cases())]
    network.fit(sources, *SECOND_STAGE)
    return network.difference(sources)
