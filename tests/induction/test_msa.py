from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.corpus.records import SequenceRecord, StepRecord
from alignment.induction.grouping import UNASSIGNED, Problem
from alignment.induction.methods import load_method
from alignment.induction.regneri.levenshtein import spelling_similarity
from alignment.induction.regneri.msa import align, merge, prune
from alignment.induction.regneri.similarity import (
    MAX_STEPS,
    StepParts,
    parse_steps,
    semantic_similarity,
)
from loomcore.messages.refusal import Refusal

english = pytest.mark.english
METHODS = [
    pytest.param("msa", marks=english),
    "levenshtein",
    pytest.param("cluster", marks=english),
]
SHOPPING = [
    ["enter the shop", "select goods", "purchase the goods", "leave the shop"],
    ["enter store", "choose goods", "buy goods", "leave store"],
    ["Enter the store.", "Choose the goods.", "Whistle.", "Buy the goods.", "Leave the store."],
]


def groups_of(method, sequences, granularity=1.0):
    records = tuple(
        SequenceRecord("shopping", str(n), tuple(StepRecord(i, t) for i, t in enumerate(steps, 1)))
        for n, steps in enumerate(sequences)
    )
    return load_method(method)(Problem(records, None, granularity)).groups.tolist()


def random_similarity(size, seed):
    values = np.random.default_rng(seed).random((size, size)).astype(np.float32)
    return np.minimum(values, values.T)


@english
def test_msa_aligns_synonyms_and_prunes_a_lone_step():
    assert groups_of("msa", SHOPPING) == [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, UNASSIGNED, 2, 3]


@english
def test_cluster_ignores_order_and_msa_keeps_it():
    sequences = [["boil water", "get mug"], ["get mug", "boil water"]]
    first, second, third, fourth = groups_of("cluster", sequences)
    assert first == fourth != second == third
    assert groups_of("msa", sequences).count(UNASSIGNED) == 2


@english
def test_a_bare_step_is_read_as_verb_and_object():
    assert parse_steps(["order food", "preheat oven", "the clerk picks up the boxes", "?"]) == [
        StepParts(("order",), (), ("food",)),
        StepParts(("preheat",), (), ("oven",)),
        StepParts(("pick", "pick_up"), ("clerk",), ("box",)),
        StepParts((), (), ()),
    ]


@english
def test_closer_wordnet_relations_score_higher():
    scores = semantic_similarity(["buy a sofa", "buy a couch", "buy a seat", "buy a dog", "sing"])
    assert all(a > b for a, b in pairwise(scores[0]))
    assert (scores[0, 0], scores[0, -1]) == pytest.approx((1, 0))


def test_spelling_similarity_is_the_share_of_characters_kept():
    assert spelling_similarity(["kitten", "sitting", ""])[0] == pytest.approx([1, 4 / 7, 0])


def test_a_higher_granularity_splits_looser_matches():
    sequences = [["pay cash"], ["pay cash"], ["pay by card"], ["pay by card"]]
    assert len(set(groups_of("levenshtein", sequences))) == 1
    assert len(set(groups_of("levenshtein", sequences, granularity=10))) == 2


@pytest.mark.parametrize("method", METHODS)
def test_two_steps_with_nothing_in_common_stay_unassigned(method):
    assert groups_of(method, [["?"], ["烧水"]]) == [UNASSIGNED, UNASSIGNED]


@pytest.mark.parametrize("method", ["msa", "levenshtein", "cluster"])
def test_a_scenario_past_the_limit_is_refused(method):
    with pytest.raises(Refusal, match=r"5,002 steps.*5,000 at most\. Use the default method"):
        groups_of(method, [["get in", "get out"]] * (MAX_STEPS // 2 + 1))


def test_alike_nodes_merge_unless_a_path_joins_them():
    alike = np.ones((4, 4), np.float32)
    nodes = np.array([0, 1, 0, 1])
    assert merge(nodes, alike, np.array([1, 1, 1, 1]), 0.5).tolist() == [0, 0, 0, 0]
    assert merge(nodes, alike, np.array([2, 1, 1]), 0.5).tolist() == [0, 1, 0, 1]
    assert merge(nodes, alike / 4, np.array([1, 1, 1, 1]), 0.5).tolist() == [0, 1, 0, 1]


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 1000))
def test_two_sequences_get_the_cheapest_alignment(m, n, seed):
    similarity = random_similarity(m + n, seed)
    rows = align(similarity, np.array([m, n]), gap_cost=0.35)

    def cost(pairs):
        return sum(1 - similarity[pair] for pair in pairs) + 0.35 * (m + n - 2 * len(pairs))

    every = (
        list(zip(left, right, strict=True))
        for size in range(min(m, n) + 1)
        for left in combinations(range(m), size)
        for right in combinations(range(m, m + n), size)
    )
    found = [(a, b) for a, b in combinations(range(m + n), 2) if rows[a] == rows[b]]
    assert cost(found) == pytest.approx(min(map(cost, every)), abs=1e-5)


@given(st.lists(st.integers(1, 5), min_size=2, max_size=12), st.integers(0, 1000))
def test_merging_keeps_every_sequences_order_and_its_steps_apart(lengths, seed):
    lengths = np.array(lengths)
    similarity = random_similarity(lengths.sum(), seed)
    nodes = merge(prune(align(similarity, lengths, 0.2)), similarity, lengths, threshold=0)
    paths = np.split(nodes, lengths.cumsum()[:-1])
    edges = [edge for path in paths for edge in pairwise(path[path != UNASSIGNED])]
    assert nx.is_directed_acyclic_graph(nx.DiGraph(edges))
