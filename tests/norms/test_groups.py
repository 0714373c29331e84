"""Comparing groups: what is found, what isn't, and who counts."""

import random

import pytest
from scipy import stats

from alignment.norms import permutations
from alignment.norms.files import file_content
from alignment.norms.report.methods import methods
from alignment.norms.script_norms import ScriptNorms
from loomcore.messages.refusal import Refusal
from tests.norms.made import grouped, rows, script_of


def differing(norms):
    found = norms.comparison
    kinds = found.shares, found.positions, found.orders
    return [{"".join(e.id for e in one.events) for one in some if one.differs} for some in kinds]


def test_a_share_s_test_and_interval_agree_with_the_textbook():
    # Newcombe's first example (1998): 56 of 70 against 48 of 80.
    norms = grouped(a=["ab"] * 48 + ["a"] * 32, b=["ab"] * 56 + ["a"] * 14)
    b = rows(norms, "comparison")["b"]
    interval = [b["difference"], b["difference_low"], b["difference_high"]]
    assert interval == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)
    assert b["p"] == pytest.approx(stats.fisher_exact([[48, 32], [56, 14]]).pvalue, abs=0.004)
    assert b["p"] <= b["p_adjusted"] < 0.05
    assert rows(norms, "comparison")["a"]["p"] == 1


def test_a_dropped_event_and_a_swap_are_found_and_drawn():
    norms = grouped(young=["abcde"] * 20, old=["acbd"] * 16 + ["abcde"] * 4)
    shares, positions, orders = differing(norms)
    assert (shares, orders) == ({"e"}, {"bc"}) and "b" in positions and "a" not in positions
    assert norms.comparison.overall_p < 0.001
    figure = file_content(norms, "figure.svg").decode()
    assert all(x in figure for x in ("old 20%, young 100%", "earlier for young", "another order"))


def test_groups_that_differ_by_chance_alone_seldom_show_a_difference(monkeypatch):
    monkeypatch.setattr(permutations, "MOST_SHUFFLES", 399)
    chance, found, raw = random.Random(0), 0, 0
    for _ in range(40):
        paths = [
            "".join(x for x in "abcdefghijkl" if chance.random() < 0.5) + "z" for _ in range(30)
        ]
        norms = grouped(few=paths[:8], many=paths[8:])
        found += any(differing(norms))
        raw += any(one.p < 0.05 for one in norms.comparison.shares)
    assert found <= 3 and raw > 2 * 3


def test_one_mention_in_a_small_group_is_no_finding():
    norms = grouped(few=["ab"] + ["a"] * 4, many=["a"] * 100)
    assert rows(norms, "comparison")["b"]["p"] == pytest.approx(5 / 105, abs=0.01)


def test_one_person_who_writes_much_is_no_group():
    groups = {"a": ["ab"] * 20 + ["a"] * 5, "b": ["a"] * 20}
    assert differing(grouped(**groups))[0] == {"b"}
    norms = grouped(dict.fromkeys(map(str, range(20)), "prolific writer"), **groups)
    assert norms.comparison.groups.sizes == (6, 20) and not any(differing(norms))


def test_the_same_people_in_both_groups_are_set_against_themselves():
    before = ["ab"] * 12 + ["a"] * 18
    after = ["ab"] * 20 + ["a"] * 10
    assert not any(differing(grouped(after=after, before=before)))
    norms = grouped({str(n): str(n % 30) for n in range(60)}, after=after, before=before)
    # Eight people change, all one way.
    assert rows(norms, "comparison")["b"]["p"] == pytest.approx(2 / 2**8, abs=0.003)
    assert differing(norms)[0] == {"b"} and "a value in every group" in methods(norms)


def test_three_groups_are_tested_together_and_report_their_widest_gap():
    norms = grouped(a=["ab"] * 8 + ["a"] * 7, b=["a"] * 15, c=["ab"] * 15)
    b = rows(norms, "comparison")["b"]
    assert (b["group_a"], b["group_b"], b["difference"]) == ("b", "c", 1) and b["p_adjusted"] < 0.01
    assert rows(norms, "groups", "event", "group")["ba"]["share"] == pytest.approx(8 / 15)


def test_who_is_left_out_is_said():
    values = {str(n): {"age": value} for n, value in enumerate("aaabbbc" + "ab")}
    norms = ScriptNorms(script_of(["ab"] * 10), values, {"7": "both", "8": "both"}, by="Age")
    assert norms.comparison.groups.sizes == (3, 3)
    said = " ".join(norms.warnings)
    assert all(x in said for x in ("no value", "more than one group", "alone", "Fewer than 5"))


@pytest.mark.parametrize(
    ("values", "by", "cause"),
    [
        ("aaaa", "age", r'two people or more. "age" has "a" \(4\)'),
        ("abcdefghijklm" * 2, "age", "13 groups, and the limit is 12"),
        ("aabb", "sex", 'no variable "sex". Choose from: age'),
    ],
)
def test_a_variable_that_gives_no_groups_is_refused(values, by, cause):
    variables = {str(n): {"age": value} for n, value in enumerate(values)}
    with pytest.raises(Refusal, match=cause):
        ScriptNorms(script_of(["ab"] * len(values)), variables, by=by).comparison  # noqa: B018


def test_a_small_group_that_only_varies_more_is_not_said_to_differ(monkeypatch):
    monkeypatch.setattr(permutations, "MOST_SHUFFLES", 399)
    chance, found = random.Random(0), 0

    def paths(count, reach):
        places = (5 + chance.randint(-reach, reach) for _ in range(count))
        return ["x" * place + "a" + "x" * (10 - place) for place in places]

    for _ in range(40):
        found += grouped(few=paths(10, 5), many=paths(90, 1)).comparison.positions[0].p < 0.05
    assert found <= 6


def test_paired_figures_are_all_of_the_people_who_give_both():
    before, after = ["ab"] * 12 + ["ba"] * 8, ["ba"] * 6 + ["ab"] * 6 + ["a"] * 8
    norms = grouped({str(n): str(n % 20) for n in range(40)}, before=before, post=after)
    (pair,) = norms.table("comparison_orders").records()
    assert (pair["people_a"], pair["people_b"], abs(pair["difference"])) == (12, 12, 0.5)
    assert pair["difference"] == pair["share_b"] - pair["share_a"]
    assert rows(norms, "comparison")["a"]["difference_high"] > 0


def test_half_a_follow_up_and_a_mistyped_value_still_give_pairs():
    writers = {str(n): str(n % 20) for n in range(29)}
    norms = grouped(writers, pre=["ab"] * 20, post=["ab"] * 8, psot=["ab"])
    assert norms.comparison.groups.sizes == (8, 8)
    assert "12 people missing from a group" in " ".join(norms.warnings)


def test_groups_stand_in_their_numbers_order_and_tiny_ones_are_said_to_be_hopeless():
    norms = grouped(**{name: ["ab"] * 2 for name in ("10-14", "5-9")})
    assert norms.comparison.groups.names == ("5-9", "10-14")
    assert "no test can find a difference" in " ".join(norms.warnings)
