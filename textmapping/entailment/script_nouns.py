"""The nouns of a scenario's steps, grouped by participant, and their senses in WordNet."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from alignment.script.structure import Script
from loomcore.language.words import FUNCTION_WORDS, word_set
from textmapping.entailment import lexicon
from textmapping.entailment.frames import Frame
from textmapping.entailment.labels import DISTANCE, WordLabel
from textmapping.entailment.lexicon import WORDS_REMEMBERED, Relation, WordLikeness

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

IsKin = Callable[["Synset"], bool]

MAX_SENSES = 8
GLOSS_WORDS = 14
MAX_LEAD = 0.7
WEIGHT_OF_LIKENESS = 2.5
WEIGHT_OF_SHARED_WORD = 0.3
WEIGHT_OF_TANGIBLE = 0.45
WEIGHT_OF_KINSHIP = 0.55
# The participants of everyday activities are mostly things, people, places and times.
TANGIBLE = frozenset(
    f"noun.{name}"
    for name in word_set("artifact food plant substance object possession person location time")
)

TELLING_WORDS = 40
MIN_LIKENESS_OF_SPELLING = 0.84
SAME_PARTICIPANT = (WordLabel.SYNONYMY, WordLabel.HYPONYMY, WordLabel.CO_HYPONYMY)


class SenseChooser:
    """Chooses one sense for each noun in a scenario (Gale et al. 1992), by its gloss's words."""

    def __init__(self, scenario: str, common_words: Iterable[str], likeness: WordLikeness) -> None:
        self._scenario = scenario
        self._vocabulary = _stems([scenario, *common_words])
        self._likeness = likeness

    def choose(self, noun: str, is_kin: IsKin) -> "Synset | None":
        """The commonest sense, unless the scenario's words or its other nouns speak for another."""
        return _best(self._scores(noun, is_kin))

    def choose_closely(self, noun: str, is_kin: IsKin) -> "Synset | None":
        """Chooses by the glosses' vectors too, which is too slow for every noun of a story."""
        scores = self._scores(noun, is_kin)
        least = max(scores.values(), default=0.0) - MAX_LEAD
        close = {sense: score for sense, score in scores.items() if score > least}
        if len(close) > 1:
            for sense in close:
                gloss = " ".join(sense.definition().split()[:GLOSS_WORDS])
                close[sense] += WEIGHT_OF_LIKENESS * self._likeness(gloss, self._scenario)
        return _best(close)

    def _scores(self, noun: str, is_kin: IsKin) -> dict["Synset", float]:
        telling = self._vocabulary - _stems([noun])
        return {
            sense: 1 / rank
            + WEIGHT_OF_SHARED_WORD * len(_gloss_words(sense) & telling)
            + WEIGHT_OF_TANGIBLE * (sense.lexname() in TANGIBLE)
            + WEIGHT_OF_KINSHIP * is_kin(sense)
            for rank, sense in enumerate(lexicon.senses(noun, "n")[:MAX_SENSES], start=1)
        }


@dataclass(frozen=True, slots=True)
class NounGroup:
    """A participant of the script, or else a noun of its steps that belongs to none."""

    id: str | None
    label: str


class NounMatch(NamedTuple):
    group: NounGroup
    noun: str
    relation: Relation


class ScriptNouns:
    """The groups of a script's nouns, and the WordNet sense that each noun has in its scenario."""

    def __init__(self, script: Script, frames: Sequence[Frame], likeness: WordLikeness) -> None:
        fillers = [filler for frame in frames for filler in frame.fillers]
        uses = Counter(filler.noun for filler in fillers if filler.noun and not filler.is_name)
        common = (uses + Counter(frame.verb for frame in frames)).most_common(TELLING_WORDS)
        self._chooser = SenseChooser(script.scenario, (word for word, _ in common), likeness)
        self.likeness = likeness
        self._groups: dict[str, NounGroup] = {}
        self._senses: dict[str, Synset] = {}
        self._near = defaultdict[str, list[str]](list)
        self._nouns = defaultdict[NounGroup, list[str]](list)
        self.by_id = {one.id: NounGroup(one.id, one.label) for one in script.participants}
        lemmas = {filler.token.word: filler.noun for filler in fillers}
        names = [(x.lower(), one.id) for one in script.participants for x in one.nouns if x.strip()]
        # Bare nouns come first, so that "shower head" doesn't take "head" from its own role.
        for name, id in sorted(names, key=lambda pair: " " in pair[0]):
            word = name.split()[-1]
            noun = lemmas.get(word) or lexicon.base_form(word, "n") or word
            compound = name if " " in name and lexicon.senses(name, "n") else noun
            self._add(noun, self.by_id[id], self._chooser.choose_closely(compound, self._is_kin))
        for noun, _ in uses.most_common():
            self._adopt(noun)
        self.sense = lru_cache(WORDS_REMEMBERED)(self._sense)
        self.matches = lru_cache(WORDS_REMEMBERED)(self._matches)

    def group_of(self, noun: str) -> NounGroup | None:
        """The group of a noun of the steps, or None for any other noun."""
        return self._groups.get(noun)

    def nouns_of(self, group: NounGroup) -> Sequence[str]:
        return self._nouns.get(group, ())

    def field_of(self, noun: str) -> str | None:
        """WordNet's broad class for the noun: "noun.food"."""
        sense = self.sense(noun)
        return sense.lexname() if sense else None

    def _sense(self, noun: str) -> "Synset | None":
        return self._senses.get(noun) or self._chooser.choose(noun, self._is_kin)

    def _matches(self, noun: str) -> dict[NounGroup, NounMatch]:
        """The closest related noun of each group that has one, with the closest groups first."""
        found = list(self._related(self.sense(noun)))
        if group := self._groups.get(noun):
            found.append(NounMatch(group, noun, Relation(WordLabel.IDENTITY)))
        elif not self.sense(noun):
            misspelt = Relation(WordLabel.IDENTITY, reason="misspelt")
            meant = get_close_matches(noun, self._groups, 1, MIN_LIKENESS_OF_SPELLING)
            found += [NounMatch(self._groups[one], one, misspelt) for one in meant]
        closest: dict[NounGroup, NounMatch] = {}
        for match in sorted(found, key=_distance):
            closest.setdefault(match.group, match)
        return closest

    def _is_kin(self, sense: "Synset") -> bool:
        return any(self._related(sense))

    def _adopt(self, noun: str) -> None:
        """Puts a rare noun, which the script doesn't list, in the group that it is kin to."""
        if noun not in self._groups:
            sense = self._sense(noun)
            kin = (one for one in self._related(sense) if one.relation.label in SAME_PARTICIPANT)
            closest = min(kin, key=_distance, default=None)
            self._add(noun, closest.group if closest else NounGroup(None, noun), sense)

    def _add(self, noun: str, group: NounGroup, sense: "Synset | None") -> None:
        if noun in self._groups:
            return
        self._groups[noun] = group
        self._nouns[group].append(noun)
        if sense:
            self._senses[noun] = sense
            for name in lexicon.neighbourhood(sense):
                self._near[name].append(noun)

    def _related(self, sense: "Synset | None") -> Iterable[NounMatch]:
        names = lexicon.neighbourhood(sense) if sense else ()
        for noun in sorted({noun for name in names for noun in self._near.get(name, ())}):
            if relation := lexicon.noun_relation(sense, self._senses[noun]):
                yield NounMatch(self._groups[noun], noun, relation)


def _distance(match: NounMatch) -> tuple[int, int, bool]:
    return DISTANCE[match.relation.label], len(match.relation.path), match.group.id is None


def _best(scores: Mapping["Synset", float]) -> "Synset | None":
    return max(scores, key=scores.__getitem__, default=None)


def _stems(texts: Iterable[str]) -> frozenset[str]:
    # Only English letters, as these are compared with WordNet's glosses.
    words = re.findall(r"[a-z]+", " ".join(texts).lower())
    return frozenset(
        re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)
        for word in words
        if word not in FUNCTION_WORDS
    )


@cache
def _gloss_words(sense: "Synset") -> frozenset[str]:
    return _stems([sense.definition(), *sense.lemma_names()])
