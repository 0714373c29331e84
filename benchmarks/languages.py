"""Scores induction on translations of a gold scenario: `python -m benchmarks.languages`.

All rows use the networks of the step encoders. Nothing here was fitted on that scenario: the
first run fits all anew, which needs the `neural` extra and three quarters of an hour.
"""

import random
from collections.abc import Sequence
from statistics import fmean

from acquisition.corpus.records import SequenceRecord
from acquisition.formats.reading import read_corpus
from alignment.induction.default.method import group_steps
from alignment.induction.default.networks import Networks
from alignment.induction.grouping import Problem, in_canonical_order
from alignment.induction.pipeline import build_script
from alignment.script.scoring import score_script
from benchmarks.corpora import corpora_folder, gold_cases
from benchmarks.induction_fitting.fits import Fits
from benchmarks.markdown import section
from benchmarks.multilingual_refit import fitted_difference
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import Encoder, RememberingEncoder, load_encoder
from loomcore.language.languages import language_name
from loomcore.language.model_files import MULTILINGUAL_ENCODER
from loomcore.language.steps.encoder import StepEncoder

MIXES = 5

Sequences = Sequence[SequenceRecord]


def score(sequences: Sequences, encoder: Encoder, networks: Networks) -> float:
    problem = Problem(in_canonical_order(sequences), encoder)
    with one_thread():
        script = build_script(problem, group_steps(problem, networks))
    return score_script(script, sequences).bcubed_f1


def mixed(versions: Sequence[Sequences], seed: int) -> Sequences:
    """Each sequence in one of the languages, which take equal shares."""
    by_id = [{one.id: one for one in version} for version in versions]
    ids = random.Random(seed).sample(sorted(by_id[0]), len(by_id[0]))
    return [by_id[number % len(by_id)][id] for number, id in enumerate(ids)]


def main() -> None:
    corpora = corpora_folder()
    fit = Fits(corpora).without_gold
    versions = {"en": next(case for case in gold_cases(corpora) if case.name == "bus").labelled()}
    for path in sorted((corpora / "translated").glob("bus-*.csv")):
        versions[path.stem.removeprefix("bus-")] = read_corpus([path]).sequences
    mixes = [mixed(list(versions.values()), seed) for seed in range(MIXES)]
    public = load_encoder(MULTILINGUAL_ENCODER)
    systems = {
        "The English step encoder": fit.encoder,
        "The multilingual model as it is": public,
        "The multilingual step encoder": StepEncoder(public, fitted_difference(without="bus")),
    }
    rows = []
    for name, encoder in systems.items():
        setup = RememberingEncoder(encoder), fit.networks
        each = [score(sequences, *setup) for sequences in versions.values()]
        rows.append([name, *each, fmean(score(mix, *setup) for mix in mixes)])
    header = ["Encoder", *map(language_name, versions), "Mixed"]
    print(
        section("Other languages", f"B-cubed F1. Mixed: the mean of {MIXES} draws.", header, rows)
    )


if __name__ == "__main__":
    main()
