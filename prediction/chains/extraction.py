"""Extracting narratives from stories and sequences, with the parser and coreference."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from acquisition.corpus.records import SequenceRecord
from loomcore.language.words import word_set
from prediction.chains.entities import find_entities
from prediction.chains.events import EventArgument, Narrative, StoryEvent
from prediction.chains.step_wording import step_as_sentence, things_in
from textmapping.stories.clauses import ArgumentRole, Clause, clause_at, is_main_verb
from textmapping.stories.coreference import PRONOUN_GROUPS, SPEAKERS, referents
from textmapping.stories.mentions import MappedStory
from textmapping.stories.parsing import parse_stories
from textmapping.stories.story import ParsedStory, StoryRecord, Token

NOUN_MODIFIERS = ("amod", "compound", "nmod")
# The parser would make "clothe" and "scissor" of them.
PLURALS = word_set(
    "clothes glasses goods jeans pajamas pants pliers scissors shorts stairs suds sunglasses"
)


def narrative_from_text(text: str) -> Narrative:
    return next(narratives_from_stories([StoryRecord("", text)]))


def narratives_from_stories(stories: Iterable[StoryRecord | MappedStory]) -> Iterator[Narrative]:
    """Extract each story's events. A mapped story gives them their types, but no chat model's."""
    mapped = [one if isinstance(one, MappedStory) else MappedStory(one, None) for one in stories]
    for one, parsed in zip(mapped, parse_stories(one.story for one in mapped), strict=True):
        text = one.story.text
        sentences = tuple(" ".join(text[x.start : x.end].split()) for x in parsed.sentences)
        events = EventReader(parsed, one).events()
        yield Narrative(one.story.id, events, sentences, one.scenario or one.story.scenario)


def narratives_from_sequences(sequences: Iterable[SequenceRecord]) -> Iterator[Narrative]:
    """Extract each sequence's events. A step is a sentence, and its label is its events' type."""
    records = list(sequences)
    steps: dict[str, list[str]] = defaultdict(list)
    for record in records:
        steps[record.scenario] += [step.text for step in record.steps]
    things = {scenario: things_in(texts) for scenario, texts in steps.items()}
    told = [tuple(step_as_sentence(y.text, things[x.scenario]) for y in x.steps) for x in records]
    parses = parse_stories(StoryRecord("", "\n\n".join(sentences)) for sentences in told)
    for record, sentences, parsed in zip(records, told, parses, strict=True):
        events = []
        for event in EventReader(parsed).events():
            step = parsed.story.text.count("\n\n", 0, event.start)
            events.append(replace(event, sentence=step, type=record.steps[step].event))
        name = f"{record.scenario}/{record.id}"
        yield Narrative(name, tuple(events), sentences, record.scenario, from_steps=True)


class EventReader:
    """Reads the events of one parsed story."""

    def __init__(self, parsed: ParsedStory, mapped: MappedStory | None = None) -> None:
        self.story, self.commands = parsed, _missed_commands(parsed)
        chains = find_entities(parsed)
        self.entities = {x.head.number: n for n, chain in enumerate(chains) for x in chain}
        self.referents = referents(chains)
        self.event_types = {
            token.number: mention.type
            for mention in (mapped.events if mapped else ())
            for token in parsed.tokens_in(mention.start, mention.end)[:1]
            if mention.type and not mention.model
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
        return token.number in self.event_types or token in self.commands or _heads_clause(token)

    def _owner(self, token: Token) -> int | None:
        """Return the start of the nearest verb that governs the token."""
        above = (token, *self.story.ancestors(token))
        verb = next((one for one in above if one.number in self.verbs), None)
        verb = verb or next((x for x in self.commands if x.sentence == token.sentence), None)
        return verb.start if verb else None

    def _event(self, clause: Clause, words: Sequence[Token]) -> StoryEvent:
        verb = clause.verb
        subjects = clause.heads(ArgumentRole.SUBJECT)
        if verb in self.commands:
            subjects = [self.story.tokens[verb.number - 1]]
        # Of "my wife and I", the one who tells the story keeps the event in their chain.
        subjects.sort(key=lambda head: head.word not in SPEAKERS)
        others = [(head, "to") for head in clause.heads(ArgumentRole.INDIRECT)]
        others += [(x.head, x.preposition) for x in clause.arguments if x.preposition]
        return StoryEvent(
            self._predicate(clause),
            self._argument(verb, subjects),
            self._argument(
                verb, clause.heads(ArgumentRole.OBJECT) + self.story.children(verb, "attr")
            ),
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

    def _argument(self, verb: Token, heads: Sequence[Token]) -> EventArgument | None:
        if not heads:
            return None
        head = heads[0]
        named = self.referents.get(head.number, head)
        noun = named.word if named.word in PLURALS else PRONOUN_GROUPS.get(named.word, named.lemma)
        owner = self.owners[named.number]
        is_borrowed = owner != verb.start and named.word not in PRONOUN_GROUPS
        entity, kind = self.entities.get(head.number), self.noun_types.get(head.number, "")
        return EventArgument(noun, entity, kind, owner if is_borrowed else None)


def _heads_clause(token: Token) -> bool:
    return is_main_verb(token) and token.dep not in NOUN_MODIFIERS


def _missed_commands(parsed: ParsedStory) -> list[Token]:
    """Find the verbs that the tagger missed, such as the word after "I" in "I water plants."."""
    verbless = (x.tokens for x in parsed.sentences if not any(map(_heads_clause, x.tokens)))
    return [x[1] for x in verbless if x[1:] and x[0].word == "i" and x[1].word.isalpha()]


def _written(words: Sequence[Token]) -> str:
    """Join a clause's words, less the punctuation and conjunctions at its two ends."""
    kept = [n for n, word in enumerate(words) if word.pos not in ("PUNCT", "CCONJ")] or [0]
    text, end = "", None
    for word in words[kept[0] : kept[-1] + 1]:
        text += word.text if end in (None, word.start) else f" {word.text}"
        end = word.end
    return text
