"""From stories and sequences to narratives, by the parser and the rules of coreference."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from acquisition.corpus.records import SequenceRecord
from prediction.narrative.events import SPEAKERS, Argument, Narrative, StoryEvent
from textmapping.stories.clauses import Clause, Role, clause_at, is_main_verb
from textmapping.stories.coreference import PRONOUN_GROUPS, find_chains, referents
from textmapping.stories.mentions import MappedStory
from textmapping.stories.parsing import parse_stories
from textmapping.stories.phrases import find_phrases
from textmapping.stories.story import ParsedStory, Story, Token

NOUN_MODIFIERS = ("amod", "compound", "nmod")
# A step that starts with one of these has a subject of its own, or comes to it later.
_OPENERS = "i we you he she it they the a an my your when once if after before while"
OPENERS = frozenset(_OPENERS.split())


def narrative_from_text(text: str, id: str = "") -> Narrative:
    return next(narratives_from_stories([Story(id, text)]))


def narratives_from_stories(stories: Iterable[Story | MappedStory]) -> Iterator[Narrative]:
    """Mapped stories give their mentions' types to the events and arguments."""
    mapped = [one if isinstance(one, MappedStory) else MappedStory(one, None) for one in stories]
    for one, parsed in zip(mapped, parse_stories(one.story for one in mapped), strict=True):
        text = one.story.text
        sentences = tuple(" ".join(text[x.start : x.end].split()) for x in parsed.sentences)
        events = EventReader(parsed, one).events()
        yield Narrative(one.story.id, events, sentences, one.scenario or one.story.scenario)


def narratives_from_sequences(sequences: Iterable[SequenceRecord]) -> Iterator[Narrative]:
    """Sentence n is step n, and each event has its step's label as its type."""
    records = list(sequences)
    told = [tuple(step_as_sentence(step.text) for step in one.steps) for one in records]
    parses = parse_stories(Story("", "\n\n".join(sentences)) for sentences in told)
    for record, sentences, parsed in zip(records, told, parses, strict=True):
        events = []
        for event in EventReader(parsed, triggers=_missed_commands(parsed)).events():
            step = parsed.story.text.count("\n\n", 0, event.start)
            events.append(replace(event, sentence=step, type=record.steps[step].event))
        name = f"{record.scenario}/{record.id}"
        yield Narrative(name, tuple(events), sentences, record.scenario, from_steps=True)


def step_as_sentence(step: str) -> str:
    """The parser reads "order food" as a noun, and "I order food." as meant."""
    words = step.lower().rstrip(".! ").split()
    if not words or words[0] not in OPENERS:
        words.insert(0, "i")
    text = " ".join("I" if word == "i" else word for word in words)
    return f"{text[0].upper()}{text[1:]}."


def _missed_commands(parsed: ParsedStory) -> list[Token]:
    """In "I water plants." the word after "I" is the verb, whatever the tagger says."""
    verbless = (x.tokens for x in parsed.sentences if not any(map(is_main_verb, x.tokens)))
    return [x[1] for x in verbless if x[1:] and x[0].word == "i" and x[1].word.isalpha()]


class EventReader:
    """Reads the events of one parsed story."""

    def __init__(
        self, parsed: ParsedStory, mapped: MappedStory | None = None, triggers: Sequence[Token] = ()
    ) -> None:
        self.story, self.commands = parsed, triggers
        chains = find_chains(parsed, find_phrases(parsed))
        self.entities = {x.head.number: n for n, chain in enumerate(chains) for x in chain}
        self.referents = referents(chains)
        self.event_types = {
            token.number: mention.type
            for mention in (mapped.events if mapped else ())
            for token in parsed.tokens_in(mention.start, mention.end)[:1]
            if mention.type
        }
        self.noun_types = {
            token.number: mention.type
            for mention in (mapped.participants if mapped else ())
            for token in parsed.tokens_in(mention.start, mention.end)[-1:]
            if mention.type
        }
        self.verbs = {x.number: x for x in parsed.tokens if self._tells_event(x)}
        self.owners = [self._owner(token) for token in parsed.tokens]

    def events(self) -> tuple[StoryEvent, ...]:
        words = defaultdict(list)
        for token, owner in zip(self.story.tokens, self.owners, strict=True):
            words[owner].append(token)
        clauses = (clause_at(self.story, verb) for verb in self.verbs.values())
        return tuple(self._event(clause, words[clause.verb.start]) for clause in clauses)

    def _tells_event(self, token: Token) -> bool:
        if token.number in self.event_types or token in self.commands:
            return True
        return is_main_verb(token) and token.dep not in NOUN_MODIFIERS

    def _owner(self, token: Token) -> int | None:
        """The start of the nearest verb that governs it."""
        above = (token, *self.story.ancestors(token))
        verb = next((one for one in above if one.number in self.verbs), None)
        verb = verb or next((x for x in self.commands if x.sentence == token.sentence), None)
        return verb.start if verb else None

    def _event(self, clause: Clause, words: Sequence[Token]) -> StoryEvent:
        verb = clause.verb
        subjects = clause.heads(Role.SUBJECT)
        if verb in self.commands:
            subjects = [self.story.tokens[verb.number - 1]]
        # Of "my wife and I", the one who tells the story keeps the event in their chain.
        subjects.sort(key=lambda head: head.word not in SPEAKERS)
        others = [(head, "to") for head in clause.heads(Role.INDIRECT)]
        others += [(x.head, x.preposition) for x in clause.arguments if x.preposition]
        return StoryEvent(
            self._predicate(clause),
            self._argument(verb, subjects),
            self._argument(verb, clause.heads(Role.OBJECT) + self.story.children(verb, "attr")),
            self._argument(verb, [head for head, _ in others]),
            others[0][1] if others else "",
            clause.negated,
            verb.sentence,
            verb.start,
            _written(words),
            self.event_types.get(verb.number, ""),
        )

    def _predicate(self, clause: Clause) -> str:
        adjective = self.story.child(clause.verb, "acomp")
        if clause.verb.lemma == "be" and adjective and adjective.number not in self.verbs:
            return f"be {adjective.word}"
        return clause.predicate

    def _argument(self, verb: Token, heads: Sequence[Token]) -> Argument | None:
        if not heads:
            return None
        head = heads[0]
        named = self.referents.get(head.number, head)
        noun = PRONOUN_GROUPS.get(named.word, named.lemma)
        owner = self.owners[named.number]
        is_borrowed = owner != verb.start and named.word not in PRONOUN_GROUPS
        entity, kind = self.entities.get(head.number), self.noun_types.get(head.number, "")
        return Argument(noun, entity, kind, owner if is_borrowed else None)


def _written(words: Sequence[Token]) -> str:
    """Without the punctuation and conjunctions that joined it to other clauses."""
    kept = [n for n, word in enumerate(words) if word.pos not in ("PUNCT", "CCONJ")] or [0]
    text, end = "", None
    for word in words[kept[0] : kept[-1] + 1]:
        text += word.text if end in (None, word.start) else f" {word.text}"
        end = word.end
    return text
