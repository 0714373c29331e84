"""The cues to whether an English noun is a participant, and to whether two play one role."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from alignment.script.dictionary import load_dictionary
from alignment.script.nouns import SUBJECT, usual_classes
from alignment.script.participation import Words
from alignment.script.roles.usage import Usage, numbered
from loomcore.language.arrays import Floats, Indices, floats, unit
from loomcore.language.cues import Cues
from loomcore.language.words import word_set

WEIGHT_OF_LESSER_PART = 0.5
MANY_WRITERS = 10
OF_PLACES = word_set("in into inside on onto through")
OF_GOALS = word_set("to into at in")
CUES_OF_BOTH = (
    "log writers",
    "log share of writers",
    "is compound",
    "is known",
    "after preposition",
    "person",
    "place",
    "food",
    "clothing",
    "substance",
    "physical",
)


class Evidence:
    """What the steps and the dictionary say of a scenario's nouns."""

    def __init__(self, usage: Usage) -> None:
        self.usage, dictionary = usage, load_dictionary()
        self._forms = [names[0].split()[-1] for names in usage.names]
        wholes, heads, modifiers = np.array(list(map(_rows, usage.nouns))).T
        self._rows, self._is_known = np.where(wholes, wholes, heads), wholes > 0
        self._kinds = floats(dictionary.kinds[self._rows] / 10)
        self._head_meanings = unit(dictionary.meanings[heads])
        main, lesser = dictionary.meanings[[self._rows, np.where(wholes, heads, modifiers)]]
        self._meanings = unit(unit(main) + WEIGHT_OF_LESSER_PART * unit(lesser))
        _, _, self._listed, verbs, self._prepositions, self._articles = zip(
            *usage.uses, strict=True
        )
        self._verbs, self._is_subject = numbered(verbs), [verb == SUBJECT for verb in verbs]
        self._is_governed = np.array(list(map(bool, self._prepositions)))

    @cached_property
    def of_nouns(self) -> Cues:
        usage, dictionary = self.usage, load_dictionary()
        writers, heads = usage.writer_counts, [noun[-1] for noun in usage.nouns]
        as_noun, as_verb = np.transpose(list(map(usual_classes, self._forms)))
        sizes = floats([*usage.event_sizes[:-1], 0])
        likeness = _cosines(self._meanings) * (1 - np.eye(len(heads), dtype=np.float32))
        to_common = likeness * np.minimum(1, writers / MANY_WRITERS)
        return {
            "log writers": np.log(writers),
            "log share of writers": np.log(writers / usage.sequence_count),
            "log writers of head": np.log(list(map(usage.writers_of_word, heads))),
            "log uses by each": np.log(usage.use_counts / writers),
            "is compound": floats([len(noun) > 1 for noun in usage.nouns]),
            "is known": floats(self._is_known),
            "is plural": floats([form.endswith("s") for form in self._forms]),
            "is in title": floats([head in usage.script.scenario.lower() for head in heads]),
            "usually noun": as_noun,
            "usually verb": as_verb,
            "log uses in English": np.log1p(floats(dictionary.counts[self._rows, 0])),
            "after article": usage.means(self._articles),
            "after preposition": usage.means(self._is_governed),
            "after of": self._share_after({"of"}),
            "is goal": self._share_after(OF_GOALS),
            "is subject": usage.means(self._is_subject),
            "listed": usage.means(self._listed),
            "unassigned": usage.event_counts[:, -1] / usage.use_counts,
            "size of events": usage.means(sizes[usage.events]) / usage.sequence_count,
            "share of an event": (usage.event_counts * (sizes > 0) / (sizes + 3)).max(axis=1),
            "likeness to any": likeness.max(axis=1),
            "likeness to common": to_common.max(axis=1),
            "likeness in its place": (to_common * _cosines(self._places)).max(axis=1),
            "likeness to all": self._meanings @ unit(writers @ self._meanings),
            **dict(zip(dictionary.kind_names, self._kinds.T, strict=True)),
            "person": self._personhood,
        }

    def of_pairs(self, rows: Indices) -> Cues:
        """A square of each cue, for the nouns of these rows."""
        usage, square = self.usage, np.ix_(rows, rows)
        verbs, prepositions = self._verbs, numbered(self._prepositions)
        slots = np.unique(verbs * (prepositions.max() + 1) + prepositions, return_inverse=True)[1]
        cues = {
            **_with_gaps("meaning", _cosines(self._meanings[rows])),
            **_with_gaps("events", _cosines(np.sqrt(usage.event_counts[rows, :-1]))),
            **_with_gaps("places", _cosines(self._places[rows])),
            **_with_gaps("slots", _cosines(_telling(usage.counts(slots))[rows])),
            "verbs": _cosines(_telling(usage.counts(verbs))[rows]),
            "prepositions": _cosines(np.sqrt(usage.counts(prepositions)[rows])),
            "meaning of heads": _cosines(self._head_meanings[rows]),
            "kinds": _cosines(self._kinds[rows]),
            **{name: cue[square] for name, cue in self._company().items()},
            **_spelling([usage.nouns[row] for row in rows]),
        }
        for name in CUES_OF_BOTH:
            cue = self.of_nouns[name][rows]
            cues[f"{name}, lower"] = np.minimum.outer(cue, cue)
            cues[f"{name}, higher"] = np.maximum.outer(cue, cue)
        return cues

    @cached_property
    def _personhood(self) -> Floats:
        """A "reader" that cards go into is no person, whatever the dictionary says."""
        usual = self._kinds[:, load_dictionary().kind_names.index("person")]
        as_place = self._share_after(OF_PLACES) * self.usage.use_counts
        return floats(usual * (1 - as_place / (self.usage.use_counts + 0.5)))

    @cached_property
    def _places(self) -> Floats:
        """Each noun's uses in each event, with and without a preposition."""
        return _telling(self.usage.counts(2 * self.usage.events + self._is_governed))

    def _share_after(self, prepositions: Iterable[str]) -> Floats:
        return self.usage.means(list(map(frozenset(prepositions).__contains__, self._prepositions)))

    def _company(self) -> dict[str, Floats]:
        usage, (listed, met) = self.usage, self.usage.meetings
        uses, writers = usage.use_counts, usage.writer_counts
        both, rarer = usage.written_by @ usage.written_by.T, np.minimum.outer(uses, uses)
        by_chance = np.outer(writers, writers) / usage.sequence_count
        return {
            "listed together": np.sqrt(listed / rarer),
            "met": np.sqrt(met / rarer),
            "log meetings": np.log1p(met),
            "same company": _cosines(np.sqrt((listed + met) / np.sqrt(uses))),
            "writers of both": both / np.minimum.outer(writers, writers),
            "writers of both, against chance": np.log((both + 1) / (by_chance + 1)),
        }


def _rows(noun: Words) -> tuple[int, int, int]:
    """The dictionary's rows for the whole noun, its head and its last modifier."""
    dictionary, (*modifiers, word) = load_dictionary(), noun[-2:]
    own = dictionary.noun_row(word)
    head = own or dictionary.last_part_row(word)
    if not modifiers:
        return own, head, 0
    return dictionary.noun_row(" ".join(noun[-2:])), head, dictionary.noun_row(modifiers[0])


def _spelling(nouns: Sequence[Words]) -> Cues:
    words = [word for noun in nouns for word in ("", *noun)[-2:]]
    modifiers, heads = numbered(word.removesuffix("'s") for word in words).reshape(-1, 2).T
    is_bare, same_head = np.array([len(noun) == 1 for noun in nouns]), np.equal.outer(heads, heads)
    modifies = np.equal.outer(modifiers, heads) & is_bare
    joined = ["".join(filter(str.isalpha, "".join(noun))).removesuffix("s") for noun in nouns]
    ends_with = np.strings.endswith(np.array(joined)[:, None], joined)
    pairs = numbered(pair for letters in joined for pair in pairwise(f" {letters} "))
    letters = np.zeros((len(nouns), pairs.max() + 1), np.float32)
    letters[np.repeat(range(len(nouns)), [len(one) + 1 for one in joined]), pairs] = 1
    return {
        "same head": same_head,
        "same modifier": np.equal.outer(modifiers, modifiers) & ~is_bare,
        "head of the other": same_head & np.logical_or.outer(is_bare, is_bare),
        "modifier of the other": modifies | modifies.T,
        "end of the other": ends_with | ends_with.T,
        "spelling": _cosines(letters),
    }


def _cosines(rows: ArrayLike) -> Floats:
    rows = unit(rows)
    return floats(rows @ rows.T)


def _telling(counts: Floats) -> Floats:
    """Damps large counts, and the columns that many nouns share."""
    return floats(np.sqrt(counts / ((counts > 0).sum(axis=0) + 1)))


def _with_gaps(name: str, likeness: Floats) -> Cues:
    """A likeness, and how far it falls short of the best that each of the two nouns has."""
    gaps = likeness - (likeness - 2 * np.eye(len(likeness), dtype=np.float32)).max(axis=1)
    return {
        name: likeness,
        f"{name}, smaller gap": np.maximum(gaps, gaps.T),
        f"{name}, larger gap": np.minimum(gaps, gaps.T),
    }
