"""Fitting the networks that find participants, on the roles that a model has labelled.

They learn from events that were formed by weights that never saw their scenario, as a user's will
be, and from small samples of each scenario too.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from acquisition.corpus.cleaning import free_slug
from alignment.script.participants import find_participants
from alignment.script.roles.english import NETWORKS_FILE, RoleNetworks, english_usage
from alignment.script.roles.evidence import Evidence
from alignment.script.roles.noun_cues import may_be_people, noun_cues, person_cues
from alignment.script.roles.pair_cues import pair_cues
from alignment.script.structure import Participant, Script
from benchmarks.corpora import Case
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.lessons import Lessons, fit_network, joined, kept_lessons, yes_or_no_errors
from loomcore.files.writing import replacing
from loomcore.language.arrays import floats, one_thread
from loomcore.language.cues import Cues, write_networks
from loomcore.language.words import folded_words, word_set

ROLES_FILE = Path(__file__).with_name("data") / "silver-roles.json"
PEOPLE = word_set(
    """attendant cashier child clerk contractor deceased dentist driver family friends guests
    hygienist instructor manager mourners officiant opponent order_taker receptionist waiter
    winner"""
)
"""The roles of that file that people play."""
SAMPLE_SIZES = (50, 25, 10, 5)
WEIGHT_OF_SAMPLE, WEIGHT_OF_SAMPLES_PAIRS = 0.3, 0.05
WEIGHT_OF_NO_ROLE = 0.2
"""For a pair of which one noun has no role. The labels leave out some true participants."""
WEIGHT_OF_PERSON = 2
NOUNS_IN_BATCH, UNITS_FOR_NOUNS = 256, 2
PAIRS_IN_BATCH, UNITS_FOR_PAIRS = 1024, 32


class Taught(NamedTuple):
    """What a script teaches each of the networks."""

    nouns: Lessons
    people: Lessons
    pairs: Lessons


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
        return _fitted([one for name in names for one in _taught(name, fit.siblings)])


def _fitted(taught: Sequence[Taught]) -> RoleNetworks:
    nouns, people, pairs = (joined([some]) for some in zip(*taught, strict=True))
    return RoleNetworks(
        fit_network(nouns, yes_or_no_errors, NOUNS_IN_BATCH, UNITS_FOR_NOUNS),
        fit_network(people, yes_or_no_errors, NOUNS_IN_BATCH, UNITS_FOR_NOUNS),
        fit_network(pairs, yes_or_no_errors, PAIRS_IN_BATCH, UNITS_FOR_PAIRS),
    )


@cache
def _taught(name: str, fits: Fits) -> list[Taught]:
    case = next(case for case in fits.shipped.real if case.name == name)
    induce, roles = fits.without(name).induce, silver_roles()[free_slug(name)]
    samples = (case.sample(size, seed) for seed, size in enumerate(SAMPLE_SIZES))
    return [_lessons(induce(one), roles, one is not case) for one in (case, *samples)]


def _lessons(script: Script, roles: Mapping[str, Sequence[str]], is_sample: bool) -> Taught:
    evidence = Evidence(english_usage(script))
    role_of = {stem(noun): role for role, nouns in roles.items() for noun in nouns}
    labels = np.array([_label(names, role_of) for names in evidence.usage.names])
    has_role, is_person = labels != "", np.isin(labels, list(PEOPLE))
    weights = np.full(len(labels), WEIGHT_OF_SAMPLE if is_sample else 1)
    of_people = (
        weights * (has_role & may_be_people(evidence)) * np.where(is_person, WEIGHT_OF_PERSON, 1)
    )
    only_one = np.not_equal.outer(has_role, has_role)
    of_pairs = np.triu(np.outer(has_role, has_role) + WEIGHT_OF_NO_ROLE * only_one, 1) / len(labels)
    of_pairs *= WEIGHT_OF_SAMPLES_PAIRS if is_sample else 1
    cues = noun_cues(evidence)
    return Taught(
        _weighted(cues, has_role, weights),
        _weighted(person_cues(evidence), is_person, of_people),
        _weighted(pair_cues(evidence, cues), np.equal.outer(labels, labels), of_pairs),
    )


def _weighted(cues: Cues, answers: ArrayLike, weights: ArrayLike) -> Lessons:
    kept = floats(weights) > 0
    return kept_lessons(cues, floats(answers), floats(weights), kept, kept)


def _label(names: Sequence[str], role_of: Mapping[str, str]) -> str:
    """A compound that the labels lack has the role of its head."""
    stems = [*map(stem, names), stem(names[0].split()[-1])]
    return next((role_of[one] for one in stems if one in role_of), "")


def stem(noun: str) -> str:
    return " ".join(word.removesuffix("s") for word in folded_words(noun))
