from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomcore.messages.refusal import Refusal
from prediction.chains.counts import number_chains
from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query
from prediction.predictors import bigram, pmi
from prediction.predictors.interface import Setup
from prediction.predictors.registry import fit_predictor
from tests.support.narratives import ME, chain, does, gap, told

COUNT_MODELS = ["unigram", "pmi", "ordered_pmi", "bigram", "multi_argument"]
# order 3, eat 2, pay 2, tip 1. Pairs: order-eat 2, order-pay 2, eat-pay 1, order-tip 1, pay-tip 1.
MEALS = told("order eat pay", "order eat", "order pay tip")


def scores(model, query):
    return dict(zip((slot.verb for slot in model.vocabulary), model.score_all(query), strict=True))


def normalised(weights):
    return pytest.approx({x: log(y / sum(weights.values())) for x, y in weights.items()}, abs=1e-5)


def test_unigram_gives_each_event_its_share():
    model = fit_predictor("unigram", MEALS)
    assert scores(model, gap("tip")) == normalised({"order": 3, "eat": 2, "pay": 2, "tip": 1})
    assert model.predict(gap(""))[0].evidence == ("Seen 3 times in training.",)


def test_unigram_prefers_what_protagonists_do():
    things = [StoryEvent("break", EventArgument("cup", entity)) for entity in (1, 2, 3)]
    model = fit_predictor("unigram", [Narrative("1", (*chain("trip fall"), *things))])
    assert [one.slot.verb for one in model.predict(gap(""))] == ["trip", "fall", "break"]


def test_pmi_sums_discounted_pmi_in_any_order(monkeypatch):
    monkeypatch.setattr(pmi, "PAIRS_AT_ONCE", 3)
    model = fit_predictor("pmi", MEALS)
    # Counted both ways there are 14 pairs: order is in 5, eat in 3, pay in 4 and tip in 2.
    with_order = log(2 * 14 / (5 * 4)) * 2 / 3 * 4 / 5
    with_eat = log(1 * 14 / (3 * 4)) * 1 / 2 * 3 / 4
    for query in (gap("order eat"), gap("eat", "order")):
        assert scores(model, query)["pay"] == pytest.approx(with_order + with_eat)
    assert scores(model, gap("eat"))["tip"] == 0


def test_pmi_orders_events_and_clusters_them_into_chains():
    model = fit_predictor("pmi", told(*["arrest charge convict"] * 5, *["sow water reap"] * 4))
    trial = [does("arrest"), does("charge"), does("convict")]
    assert model.in_order(trial[::-1]) == trial
    assert model.coherence(trial) == pytest.approx(3 * log(6))
    assert model.coherence([*trial[::-1], does("unseen")]) == pytest.approx(-3 * log(6))
    assert model.chains() == [trial, [does("sow"), does("water"), does("reap")]]


def test_ordered_pmi_tells_before_from_after():
    model = fit_predictor("ordered_pmi", MEALS)
    # Of 7 pairs, order starts 5 and pay 1. Pay ends 3 and tip 2.
    after_order = log(2 * 7 / (5 * 3)) * 2 / 3 * 3 / 4
    before_tip = log(1 * 7 / (1 * 2)) * 1 / 2 * 1 / 2
    assert scores(model, gap("order", "tip"))["pay"] == pytest.approx(after_order + before_tip)
    assert scores(model, gap("tip", "order"))["pay"] == 0


def test_bigram_is_the_smoothed_conditional_probability(monkeypatch):
    monkeypatch.setattr(bigram, "PRIOR", 8)  # So each event's frequency is added to its count.
    model = fit_predictor("bigram", MEALS)
    after_order = {"order": 0 + 3, "eat": 2 + 2, "pay": 2 + 2, "tip": 1 + 1}
    assert scores(model, gap("order")) == normalised(after_order)
    # P(tip | e) is P(e before tip) / P(e), but for a constant.
    tip_follows = {"order": (1 + 3) / 3, "eat": (0 + 2) / 2, "pay": (1 + 2) / 2, "tip": 1}
    both = {verb: after_order[verb] * tip_follows[verb] for verb in after_order}
    assert scores(model, gap("order", "tip")) == normalised(both)
    best = model.predict(gap("order", "tip"))[0]
    assert str(best.event) == "I pay"
    assert best.evidence == ('Came after "X order" 2 times.', 'Came before "X tip" 1 time.')


def test_multi_argument_counts_which_entities_come_back(monkeypatch):
    monkeypatch.setattr(bigram, "PRIOR", 8)
    mary, bob, sue, tom = (EventArgument(x, n) for n, x in enumerate(["mary", "bob", "sue", "tom"]))
    model = fit_predictor(
        "multi_argument",
        [
            Narrative("1", (StoryEvent("ask", mary, bob), StoryEvent("answer", bob, mary))),
            Narrative("2", (StoryEvent("ask", tom, sue), StoryEvent("answer", sue, tom))),
        ],
    )
    asked = (StoryEvent("ask", sue, bob),)
    # Four slots are seen twice each. "ask(x, y), answer(y, x)" adds its 2 to one of them.
    for person, slot in ((bob, Slot("answer", "subject")), (sue, Slot("answer", "object"))):
        best, *others = model.predict(Query(asked, protagonist=person.entity))
        assert (best.slot, str(best.event)) == (slot, "bob answer sue")
        assert [one.probability for one in (best, *others)] == pytest.approx([0.4, 0.2, 0.2, 0.2])
        assert best.evidence == ('Came after events like "sue ask bob" 2 times.',)


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=9), min_size=1), st.integers(1, 10))
def test_sparse_counts_equal_plain_ones(chains, reach):
    chains = [*chains, ["a"]]
    numbered = number_chains(chains)
    names, pairs = numbered.vocabulary, numbered.pairs(reach).todok()
    wanted = Counter((a, b) for x in chains for n, a in enumerate(x) for b in x[n + 1 :][:reach])
    assert {(names[a], names[b]): count for (a, b), count in pairs.items()} == wanted
    frequencies = numbered.frequencies.tolist()
    assert frequencies == sorted(frequencies, reverse=True)
    assert dict(zip(names, frequencies, strict=True)) == Counter("".join(map("".join, chains)))


@pytest.mark.parametrize("name", COUNT_MODELS)
def test_unseen_events_score_nothing_and_do_no_harm(name):
    model = fit_predictor(name, MEALS)
    candidates = [*chain("pay yodel"), StoryEvent("pay", EventArgument("waiter", 5))]
    assert np.isfinite(model.score(gap("yodel order"), candidates)).tolist() == [True, False, False]
    assert all(one.evidence for one in model.predict(gap("yodel")))


@pytest.mark.parametrize("name", COUNT_MODELS)
def test_one_event_is_enough_and_none_is_refused(name):
    assert fit_predictor(name, told("sit")).predict(gap("sit"))[0].event == StoryEvent("sit", ME)
    with pytest.raises(Refusal, match="no event"):
        fit_predictor(name, told(""))


@pytest.mark.parametrize("name", COUNT_MODELS)
def test_progress_can_cancel(name):
    def cancel(share, stage):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        fit_predictor(name, MEALS, Setup(cancel))
