"""Weights that were fitted without some scenarios, and those that ship. Each is fitted once.

The files stay in the user's cache, under a digest of the code and data that they come from. All
fits share a first stage on the written activities. A network learns only from scenarios that their
encoder never saw, as a user's will be.
"""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from safetensors.numpy import save

from acquisition.corpus.records import LinkRecord
from alignment.induction.default.compounds import NETWORK_NAME
from alignment.induction.default.method import group_steps
from alignment.induction.default.networks import (
    NETWORKS_FILE,
    STEP_ENCODER,
    Networks,
    load_networks,
    save_networks,
)
from alignment.induction.grouping import Problem, in_canonical_order, usable_links
from alignment.induction.pipeline import build_script
from alignment.script.constraints import Constraint
from alignment.script.structure import Script
from benchmarks.corpora import Case, gold_cases
from benchmarks.induction_fitting.networks import Trial, fit_networks
from benchmarks.induction_fitting.scenarios import (
    DATA,
    FOLDS,
    TWIN_OF_GAS,
    silver_cases,
    written_for_networks,
)
from benchmarks.induction_fitting.second_events import Weights, fit_second_events
from loomcore.files.writing import replacing, write_file
from loomcore.language import bert
from loomcore.language.arrays import one_thread
from loomcore.language.cues import Network, read_network, write_networks
from loomcore.language.encoder import (
    DEFAULT_ENCODER,
    Encoder,
    RememberingEncoder,
    file_digest,
    load_encoder,
)
from loomcore.language.steps.encoder import FOR_ENGLISH, StepEncoder

SAMPLE_SIZES = (40, 20, 10, 10, 6, 3)
"""The networks learn from each whole scenario, and from samples of so many sequences."""

HERE = Path(__file__).parent
ENCODER_SOURCES = (DATA, HERE / "scenarios.py", HERE / "encoder.py", HERE / "recipe.py")
NETWORK_SOURCES = (
    *ENCODER_SOURCES,
    HERE,
    HERE.parent / "lessons.py",
    NETWORKS_FILE.parent,
    FOR_ENGLISH.difference.parent,
    Path(bert.__file__).parent,
)
PRODUCTS = (".npz", ".safetensors", ".pyc")


@dataclass(frozen=True, eq=False)
class Fit:
    """The weights that come from some of the labelled scenarios."""

    name: str
    real: Sequence[Case]
    written: Sequence[Case]
    """Those of the activities kept for the networks that this fit may learn from."""
    siblings: "Fits"

    def induce(
        self,
        case: Case,
        links: Sequence[LinkRecord] = (),
        constraints: Sequence[Constraint] = (),
        hints: Sequence[Constraint] = (),
    ) -> Script:
        """The script that the default method gives with these weights, less its participants."""
        problem = Problem(
            in_canonical_order(case.sequences),
            self.encoder,
            links=usable_links(links, case.sequences),
            constraints=[*constraints, *hints],
        )
        with one_thread():
            grouping = group_steps(problem, self.networks, self.second_network)
            return build_script(problem, grouping, constraints)

    @cached_property
    def encoder(self) -> Encoder:
        return RememberingEncoder(StepEncoder(load_encoder(DEFAULT_ENCODER), self.difference_file))

    @cached_property
    def networks(self) -> Networks:
        path = _folder(NETWORK_SOURCES) / f"{self.name}.npz"
        if not path.exists():
            print(f"Fitting the networks: {self.name} ...", file=sys.stderr)
            with one_thread():
                networks = fit_networks(self.siblings.trials([*self.real, *self.written]))
            with replacing(path) as draft:
                save_networks(draft, {STEP_ENCODER: networks})
        return load_networks(STEP_ENCODER, path)

    @cached_property
    def second_network(self) -> Network:
        path = _folder(NETWORK_SOURCES) / f"{self.name}-second-events.npz"
        if not path.exists():
            print(f"Fitting the network of second events: {self.name} ...", file=sys.stderr)
            network = fit_second_events(self.real, self.siblings.weights_without)
            with replacing(path) as draft:
                write_networks(draft, {NETWORK_NAME: network})
        return read_network(path, NETWORK_NAME)

    @cached_property
    def difference_file(self) -> Path:
        path = _folder(ENCODER_SOURCES) / f"{self.name}.safetensors"
        with FileLock(f"{path}.lock"):
            if not path.exists():
                from benchmarks.induction_fitting.recipe import fit_difference  # It needs PyTorch.

                print(f"Fitting the encoder: {self.name} ...", file=sys.stderr)
                first_stage = path.with_name("first-stage.pt")
                write_file(path, save(fit_difference(self.real, self.written, first_stage)))
        return path


class Fits:
    def __init__(self, corpora: Path) -> None:
        silver, kept = silver_cases(corpora), written_for_networks()
        self._folds = [
            Fit(f"without-fold-{n + 1}", _without(silver, n), _without(kept, n), self)
            for n in range(FOLDS)
        ]
        unlike_gold = [case for case in silver if case.name != TWIN_OF_GAS]
        self.without_gold = Fit("without-gold", unlike_gold, kept, self)
        gold = gold_cases(corpora)
        self._gold_names = {n for case in gold for n in (case.name, case.sequences[0].scenario)}
        self.shipped = Fit("everything", [*silver, *gold], kept, self)
        self._made: dict[str, list[Trial]] = {}

    def without(self, name: str) -> Fit:
        """A fit that never saw this scenario. For a gold one, it saw no gold scenario at all."""
        if name in self._gold_names:
            return self.without_gold
        return next(
            fit for fit in self._folds if all(c.name != name for c in (*fit.real, *fit.written))
        )

    def weights_without(self, case: Case) -> Weights:
        fit = self.without(case.name)
        return fit.encoder, fit.networks

    def networks_for_other_encoders(self) -> Networks:
        """These learn from the public encoder's vectors, which no fitting has changed."""
        encoder = RememberingEncoder(load_encoder(DEFAULT_ENCODER))
        cases = [*self.shipped.real, *self.shipped.written]
        with one_thread():
            return fit_networks([trial for case in cases for trial in _trials(case, encoder)])

    def trials(self, cases: Sequence[Case]) -> list[Trial]:
        for case in cases:
            if case.name not in self._made:
                self._made[case.name] = _trials(case, self.without(case.name).encoder)
        return [trial for case in cases for trial in self._made[case.name]]


def _trials(case: Case, encoder: Encoder) -> list[Trial]:
    """Samples of a written activity would crowd out the real scenarios, so it gives one."""
    sizes = SAMPLE_SIZES if len(case.sequences) > max(SAMPLE_SIZES) else ()
    samples = [case.sample(size, seed) for seed, size in enumerate(sizes)]
    return [Trial(one, encoder) for one in (case, *samples)]


def _without(cases: Sequence[Case], fold: int) -> list[Case]:
    return [case for index, case in enumerate(cases) if index % FOLDS != fold]


@cache
def _folder(sources: tuple[Path, ...]) -> Path:
    paths = (path for source in sources for path in (source, *sorted(source.rglob("*"))))
    files = (path for path in paths if path.is_file() and path.suffix not in PRODUCTS)
    digest = hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()
    return user_cache_path("scriptloom") / "induction-fits" / digest[:12]
