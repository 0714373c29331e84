"""The cues to whether an English noun is a participant, and whether it names people."""

import numpy as np
from numpy.typing import NDArray

from alignment.script.english.lexicon import usual_classes
from alignment.script.nouns import SUBJECT
from alignment.script.roles.evidence import Evidence
from loomcore.language.arrays import cosines, floats, unit
from loomcore.language.cues import Cues
from loomcore.language.words import word_set

MANY_WRITERS = 10
OF_AGENTS = ("er", "or", "ist", "ista", "ian", "ant", "man", "body")
OF_GOALS = word_set("to into at in")
OF_THINGS = word_set("in into inside on onto through off out under")
DONE_TO_PEOPLE = word_set(
    "ask tell thank greet call meet invite hire pay tip give hand show talk speak listen wait"
)
DONE_TO_THINGS = word_set(
    "put place set use open close turn press push pull fill empty remove insert add pour buy grab"
)


def noun_cues(evidence: Evidence) -> Cues:
    return {**_frequency(evidence), **_word(evidence), **_grammar(evidence), **_kin(evidence)}


def may_be_people(evidence: Evidence) -> NDArray[np.bool_]:
    """Whether the dictionary has a noun as a person or a group, or else its ending suggests so."""
    by_ending = [noun[-1].removesuffix("s").endswith(OF_AGENTS) for noun in evidence.usage.nouns]
    by_kind = evidence.kind["person"] + evidence.kind["group"] > 0
    return np.where(evidence.kinds.any(axis=1), by_kind, by_ending)


def person_cues(evidence: Evidence) -> Cues:
    """A "reader" that cards go into is no person. A rare noun's few uses count for less."""
    trust = evidence.usage.use_counts / (evidence.usage.use_counts + 1)
    return {
        **{name: evidence.kind[name] for name in ("person", "group", "place", "artifact")},
        "may be person": floats(evidence.kind["person"] > 0),
        "is subject": trust * evidence.with_verbs({SUBJECT}),
        "treated as person": trust * evidence.with_verbs(DONE_TO_PEOPLE),
        "treated as thing": trust * evidence.with_verbs(DONE_TO_THINGS),
        "placed as thing": trust * evidence.after_prepositions(OF_THINGS),
    }


def _frequency(evidence: Evidence) -> Cues:
    usage, writers = evidence.usage, evidence.usage.writer_counts
    sizes = floats([*usage.event_sizes[:-1], 0])
    return {
        "log writers": np.log(writers),
        "log share of writers": np.log(writers / usage.sequence_count),
        "log writers of head": np.log([usage.writers_of_word(noun[-1]) for noun in usage.nouns]),
        "log uses by each": np.log(usage.use_counts / writers),
        "unassigned": usage.event_counts[:, -1] / usage.use_counts,
        "size of events": usage.means(sizes[usage.events]) / usage.sequence_count,
        "share of an event": (usage.event_counts * (sizes > 0) / (sizes + 3)).max(axis=1),
    }


def _word(evidence: Evidence) -> Cues:
    usage, title = evidence.usage, evidence.usage.script.scenario.lower()
    forms = [names[0].split()[-1] for names in usage.names]
    physical = evidence.kind["physical"]
    as_noun, as_verb = np.transpose(list(map(usual_classes, forms)))
    return {
        "is compound": floats([len(noun) > 1 for noun in usage.nouns]),
        "is known": floats(evidence.is_known),
        "is plural": floats([form.endswith("s") for form in forms]),
        "is gerund": floats([form.endswith("ing") for form in forms]) * (1 - physical),
        "is in title": floats([noun[-1] in title for noun in usage.nouns]),
        "usually noun": as_noun,
        "usually verb": as_verb,
        "log uses in English": np.log1p(evidence.uses_in_english),
        **evidence.kind,
    }


def _grammar(evidence: Evidence) -> Cues:
    means, uses = evidence.usage.means, evidence.usage.uses
    return {
        "after article": means([use.has_article for use in uses]),
        "after preposition": means(evidence.is_governed),
        "after of": evidence.after_prepositions({"of"}),
        "is goal": evidence.after_prepositions(OF_GOALS),
        "is subject": evidence.with_verbs({SUBJECT}),
        "listed": means([use.listed for use in uses]),
    }


def _kin(evidence: Evidence) -> Cues:
    """A rare noun is likelier to be a participant if it resembles a common one."""
    meanings, writers = evidence.meanings, evidence.usage.writer_counts
    likeness = cosines(meanings)
    np.fill_diagonal(likeness, 0)
    to_common = likeness * np.minimum(1, writers / MANY_WRITERS)
    return {
        "likeness to any": likeness.max(axis=1),
        "likeness to common": to_common.max(axis=1),
        "likeness in its place": (to_common * cosines(evidence.places)).max(axis=1),
        "likeness to all": meanings @ unit(writers @ meanings),
    }
