import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomcore.messages.refusal import Refusal
from textmapping.entailment.evidence import Entailment, WordPair
from textmapping.entailment.labels import WordLabel

DIG = WordPair(WordLabel.IDENTITY, "dig", "dig", (2, 5))
DITCH = WordPair(WordLabel.HYPONYMY, "ditch", "hole", (8, 13), "hole", ("ditch.n.01", "hole.n.05"))
SPADE = WordPair(WordLabel.MISSING, None, "spade", None, "tool")
DUG_A_DITCH = Entailment("dig", "dig", "dig HOLE with TOOL", (DIG, DITCH, SPADE))

texts = st.text(max_size=8)
pairs = st.builds(
    WordPair,
    st.sampled_from(WordLabel),
    st.none() | texts,
    st.none() | texts,
    st.none() | st.tuples(st.integers(0, 99), st.integers(0, 99)),
    st.none() | texts,
    st.lists(texts, max_size=3).map(tuple),
    texts,
    st.booleans(),
)
words = st.lists(pairs, min_size=1, max_size=4).map(tuple)


@given(st.builds(Entailment, texts, st.none() | texts, texts, words, st.booleans()))
def test_it_comes_back_whole_from_json(entailment):
    assert Entailment.from_json(json.loads(json.dumps(entailment.to_json()))) == entailment


def test_the_json_names_the_labels_of_clause_and_verb():
    fields = DUG_A_DITCH.to_json()
    assert (fields["clause"], fields["verb"]) == ("partial_entailment", "identity")


def test_the_clause_follows_a_changed_word():
    changed = DUG_A_DITCH.with_label(1, "synonymy")
    assert changed.clause == "reverse_entailment"
    assert [pair.confirmed for pair in changed.words] == [False, True, False]
    assert changed.confirmed


def test_a_path_stays_only_while_it_explains_the_label():
    assert DUG_A_DITCH.with_label(1, "hyponymy").words[1].path == DITCH.path
    assert DUG_A_DITCH.with_label(1, "inference").words[1].path == ()


@pytest.mark.parametrize(
    ("index", "label", "message"),
    [
        (0, "meronymy", 'no verb label "meronymy". Choose from: diathesis'),
        (1, "missing", 'no participant label "missing"'),
        (2, "additional", 'no participant label "additional"'),
        (3, "identity", 'no word "3"'),
        (-1, "identity", 'no word "-1"'),
    ],
)
def test_a_label_that_does_not_suit_the_word_is_refused(index, label, message):
    with pytest.raises(Refusal, match=message):
        DUG_A_DITCH.with_label(index, label)


@pytest.mark.parametrize("words", [[], [{"label": "likeness"}], None])
def test_broken_json_is_refused(words):
    with pytest.raises(Refusal, match=r"not an entailment.*words"):
        Entailment.from_json(DUG_A_DITCH.to_json() | {"words": words})
