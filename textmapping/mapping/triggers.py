"""The words that may mention an event: every verb, and words that the tagger may have misread."""

from textmapping.stories.clauses import Clause, clause_at, is_main_verb
from textmapping.stories.mentions import MAX_WORDS_OF_EVENT
from textmapping.stories.story import ParsedStory, Token

NOUN_MARKS = ("det", "poss", "nummod", "amod")
VERB_DEPS = frozenset(("ROOT", "ccomp", "xcomp", "advcl", "pcomp", "dep"))


def find_triggers(story: ParsedStory) -> list[Clause]:
    tokens = (one for one in story.tokens if is_main_verb(one) or _may_be_verb(story, one))
    return [clause_at(story, token) for token in tokens]


def event_span(clause: Clause, following: Clause | None) -> tuple[int, int]:
    """The span of the verb and its particle, unless that is far off or beyond the next trigger."""
    verb, particle = clause.verb, clause.particle
    limit = min(verb.number + MAX_WORDS_OF_EVENT, following.verb.number if following else 2**62)
    is_near = particle is not None and verb.number < particle.number < limit
    return verb.start, particle.end if particle and is_near else verb.end


def _may_be_verb(story: ParsedStory, token: Token) -> bool:
    """Whether a noun or adjective may be a verb: "went shopping", "let it cool", "and water it"."""
    if token.pos not in ("NOUN", "ADJ") or not token.text.isalpha():
        return False
    if token.word.endswith("ed") and token.pos == "ADJ":
        return token.dep != "amod"
    if token.word.endswith("ing") and not token.word.endswith("thing"):
        return token.dep not in ("compound", "amod") and not story.children(token, "det", "poss")
    if story.children(token, *NOUN_MARKS):
        return False
    is_verb_partner = token.dep == "conj" and is_main_verb(story.head(token))
    return token.dep in VERB_DEPS or is_verb_partner or _precedes_object(story, token)


def _precedes_object(story: ParsedStory, token: Token) -> bool:
    if not 0 < token.number < len(story.tokens) - 1:
        return False
    before, after = story.tokens[token.number - 1], story.tokens[token.number + 1]
    return before.word in ("and", "to", "then", "i") and after.tag in ("DT", "PRP$", "PRP", "RP")
