"""Fitting the networks that find participants, on the roles that a model has labelled.

They learn from events that were formed by weights that never saw their scenario, as a user's will
be, and from small samples of each scenario too.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from acquisition.corpus.cleaning import free_slug
from alignment.script.participants import find_participants
from alignment.script.roles.cues import Evidence
from alignment.script.roles.english import NETWORKS_FILE, RoleNetworks, english_usage
from alignment.script.structure import Participant, Script
from benchmarks.corpora import Case
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.lessons import Lessons, fit_network, joined, kept_lessons, yes_or_no_errors
from loomcore.files.writing import replacing
from loomcore.language.arrays import floats, one_thread
from loomcore.language.cues import write_networks
from loomcore.language.words import folded_words

ROLES_FILE = Path(__file__).with_name("data") / "silver-roles.json"
SAMPLE_SIZES = (50, 25, 10, 5)
WEIGHT_OF_SAMPLE = 0.3
WEIGHT_OF_NO_ROLE = 0.15
"""For a pair of which one noun has no role. The labels leave out some true participants."""
NOUNS_IN_BATCH, UNITS_FOR_NOUNS = 128, 2
PAIRS_IN_BATCH, UNITS_FOR_PAIRS = 512, 12


def participants_without(case: Case, script: Script, fits: Fits) -> tuple[Participant, ...]:
    """The script's participants, by networks that never saw its scenario."""
    fit = fits.without(case.name)
    return find_participants(script, fit.encoder, _networks(fit))


def write_participant_weights(fits: Fits) -> None:
    with replacing(NETWORKS_FILE) as draft:
        write_networks(draft, _networks(fits.shipped)._asdict())


@cache
def silver_roles() -> dict[str, dict[str, list[str]]]:
    """The nouns of each role, by the scenario's slug."""
    roles: dict[str, dict[str, list[str]]] = json.loads(ROLES_FILE.read_text("utf-8"))
    return roles


@cache
def _networks(fit: Fit) -> RoleNetworks:
    names = [case.name for case in fit.real if free_slug(case.name) in silver_roles()]
    with one_thread():
        nouns, pairs = zip(*(one for n in names for one in _taught(n, fit.siblings)), strict=True)
        return RoleNetworks(
            fit_network(joined([nouns]), yes_or_no_errors, NOUNS_IN_BATCH, UNITS_FOR_NOUNS),
            fit_network(joined([pairs]), yes_or_no_errors, PAIRS_IN_BATCH, UNITS_FOR_PAIRS),
        )


@cache
def _taught(name: str, fits: Fits) -> list[tuple[Lessons, Lessons]]:
    case = next(case for case in fits.shipped.real if case.name == name)
    induce, roles = fits.without(name).induce, silver_roles()[free_slug(name)]
    samples = (case.sample(size, seed) for seed, size in enumerate(SAMPLE_SIZES))
    trials = [(case, 1.0), *((sample, WEIGHT_OF_SAMPLE) for sample in samples)]
    return [_lessons(induce(one), roles, weight) for one, weight in trials]


def _lessons(
    script: Script, roles: Mapping[str, Sequence[str]], weight: float
) -> tuple[Lessons, Lessons]:
    """What a script teaches about nouns, and about pairs."""
    evidence = Evidence(english_usage(script))
    role_of = {_stem(noun): role for role, nouns in roles.items() for noun in nouns}
    labels = np.array([_label(names, role_of) for names in evidence.usage.names])
    has_role, every = labels != "", np.ones(len(labels), bool)
    nouns = kept_lessons(evidence.of_nouns, floats(has_role), floats(weight * every), every, every)
    taught = np.triu(np.logical_or.outer(has_role, has_role), 1)
    weights = np.where(np.outer(has_role, has_role), 1, WEIGHT_OF_NO_ROLE) * weight / len(labels)
    cues, same = evidence.of_pairs(np.arange(len(labels))), np.equal.outer(labels, labels)
    return nouns, kept_lessons(cues, floats(same), floats(weights), taught, taught)


def _label(names: Sequence[str], role_of: Mapping[str, str]) -> str:
    """A compound that the labels lack has the role of its head."""
    stems = [*map(_stem, names), _stem(names[0].split()[-1])]
    return next((role_of[stem] for stem in stems if stem in role_of), "")


def _stem(noun: str) -> str:
    return " ".join(word.removesuffix("s") for word in folded_words(noun))
