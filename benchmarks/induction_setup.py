"""What the parts of the induction benchmark share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.induction_fitting.fits import Fits
from loomcore.language.encoder import RememberingEncoder, load_encoder

PEERS = ("embed", "bertopic", "biotite")


@dataclass(frozen=True)
class InductionSetup:
    corpora: Path
    methods: list[str]
    peers: list[str]
    peer_command: list[str]
    repeats: int

    @cached_property
    def encoder(self) -> RememberingEncoder:
        return RememberingEncoder(load_encoder())

    @cached_property
    def fits(self) -> Fits:
        return Fits(self.corpora)
