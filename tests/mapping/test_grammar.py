import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmapping.stories.clauses import find_clauses
from textmapping.stories.coreference import find_chains
from textmapping.stories.parsing import parse_stories, parse_story
from textmapping.stories.phrases import find_phrases
from textmapping.stories.story import StoryRecord

pytestmark = pytest.mark.english

PIECES = ["I", "didn’t", "bake", "it", ".", " ", "  ", "\n", "\r\n", "🎂", "e\u0301", "-LRB-"]


def parse(text):
    return parse_story(StoryRecord("a", text))


def clauses(text):
    return {
        clause.predicate: [(one.preposition or one.role, one.head.text) for one in clause.arguments]
        for clause in find_clauses(parse(text))
    }


def chains(text):
    story = parse(text)
    found = find_chains(story, find_phrases(story))
    return [[phrase.head.text for phrase in chain] for chain in found if len(chain) > 1]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_tokens_cover_the_text_as_given(text):
    tokens = parse(text).tokens
    assert "".join(text[one.start : one.end] for one in tokens) == "".join(text.split())
    assert [one.number for one in tokens] == list(range(len(tokens)))


def test_a_wrapped_line_is_one_sentence():
    assert len(parse("I put the cake in the\noven and waited.\nIt rose.").sentences) == 2


def test_a_parse_does_not_depend_on_its_batch():
    stories = [
        StoryRecord(str(n), "I boiled the water. " * n + "Then I drank it.") for n in range(3)
    ]
    assert list(parse_stories(stories)) == list(map(parse_story, stories))


def test_a_clause_has_its_particle_and_arguments():
    assert clauses("I picked up the eggs and the milk at the store.") == {
        "pick up": [("subject", "I"), ("object", "eggs"), ("object", "milk"), ("at", "store")]
    }


def test_a_passive_has_the_roles_of_the_active():
    assert clauses("The parcel was weighed by the clerk.") == {
        "weigh": [("object", "parcel"), ("subject", "clerk")]
    }


def test_joined_and_controlled_verbs_share_a_subject():
    found = clauses("She smiled and decided to leave.")
    assert found["decide"] == found["leave"] == [("subject", "She")]


def test_negation_is_noted():
    found = find_clauses(parse("I didn’t pay, but I stayed."))
    assert [(one.predicate, one.negated) for one in found] == [("pay", True), ("stay", False)]


def test_pronouns_join_the_chain_that_agrees_with_them():
    text = "My sister bought a cake and some candles. She cut it. I lit them. The cake was good."
    assert chains(text) == [
        ["My", "I"],
        ["sister", "She"],
        ["cake", "it", "cake"],
        ["candles", "them"],
    ]


def test_an_empty_it_joins_no_chain():
    assert chains("I bought a ticket. It was time to go.") == []
