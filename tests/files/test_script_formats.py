"""XES, Mermaid and TikZ: what they hold, and that people's words stay text in them."""

import re
import shutil
import string
import subprocess
from dataclasses import replace

import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from acquisition.corpus.cleaning import one_line
from alignment.formats import latex, mermaid
from alignment.formats.drawing import Detail, Picture
from alignment.formats.script_files import write_script
from alignment.formats.xes import script_xes
from alignment.script.structure import Description, Event, Script
from tests.review.small import stored
from tests.review.two_ways import rows, two_way_script

SCRIPT = two_way_script()
AWKWARD = ['say "hi" [a] {b}', "50% #1 & $x_2^3 ~", r"\input{x} ^^5c", "`a` <b>", "end", "a\n--b"]


def relabelled(labels):
    events = [replace(event, label=label) for event, label in zip(SCRIPT.events, labels)]  # noqa: B905
    return replace(SCRIPT, events=(*events, *SCRIPT.events[len(events) :]))


def attributes(element):
    return {one.get("key"): one.get("value") for one in element if one.get("key")}


def test_xes_has_every_step_in_order_and_keeps_events_with_one_label_apart():
    both = Description("10", 1, "pour <it> & wait\x0b", also="a")
    events = (
        Event("a", "wait", (Description("2", 1, "wait"),)),
        Event("b", "wait", (both, Description("2", 3, "wait again"))),
    )
    script = Script("tea", events, (), (Description("2", 2, "sing"),))
    log = etree.fromstring(script_xes(script, {"2": {"age group": "old", "age_group": "x"}}))
    assert [one.tag for one in log][:6] == [*3 * ["extension"], "global", "global", "classifier"]
    assert "made up" in attributes(log)["description"]
    first, second = log.findall("trace")
    assert attributes(first) == {
        "concept:name": "2",
        "model_written": "false",
        "variable_age_group": "old",
        "variable_age_group_": "x",
    }
    steps = [attributes(one) for one in log.iter("event")]
    assert [(one["concept:name"], one["position"], one["text"]) for one in steps] == [
        ("wait (a)", "1", "wait"),
        ("(unassigned)", "2", "sing"),
        ("wait (b)", "3", "wait again"),
        ("wait (a)", "1", "pour <it> & wait"),
        ("wait (b)", "1", "pour <it> & wait"),
    ]
    assert second.xpath("event/date/@value") == [f"2000-01-01T00:0{n}:00.000+00:00" for n in (0, 1)]


@pytest.mark.parametrize("full", [False, True])
def test_mermaid_and_tikz_hold_the_pictures_events_and_arrows(tmp_path, full):
    picture = Picture(SCRIPT, Detail(full))
    labels = {event.id: event.label for event in picture.events}
    expected = {(labels[edge.before], labels[edge.after]) for edge in picture.edges}
    chart = write_script(SCRIPT, tmp_path / "a.mmd", full=full).read_text()
    names = dict(re.findall(r'(n\d+)\("(?:<b>.</b> )?(.*) · ', chart))
    arrows = re.findall(r'(n\d+) -\.?->(?:\|"\d+"\|)? (n\d+)', chart)
    assert sorted(names.values()) == sorted(labels.values())
    assert {(names[a], names[b]) for a, b in arrows} == expected
    assert chart.count("subgraph") == len(re.findall(r"^ +end$", chart, re.M))
    source = write_script(SCRIPT, tmp_path / "a.tex", full=full).read_text()
    assert dict(re.findall(r"\((n\d+)\) at .*\{([a-z ]+)\}\\enspace", source)) == names
    assert source.count(r"\draw[arrow") == len(expected) + (not full)
    for text in () if full else (chart, source):
        assert all(one in text for one in ("Boiling water", "repeat", "4/4", "Track B"))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.text(st.sampled_from(string.printable + "茶é\u202e"))
    | st.sampled_from([*AWKWARD, "direction LR"])
)
def test_any_words_stay_text(words):
    coded = mermaid.as_text(words)
    assert not re.search(r'["`<>%$*:\\\n]|direction LR', coded)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), coded).strip() == one_line(words)
    bare = re.sub(r"\\text[a-z]+\{\}|\\[#$%&_{}/]", "", latex.as_text(words))
    assert not re.search(r"[\\{}#$%&_^~\n]", bare)


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="It needs LaTeX.")
def test_tikz_compiles_and_prints_awkward_labels(tmp_path):
    write_script(relabelled([*AWKWARD, "café 茶"]), tmp_path / "a.tex")
    for command in (["pdflatex", "-halt-on-error", "a.tex"], ["pdftotext", "a.pdf"]):
        subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL, timeout=60)
    printed = (tmp_path / "a.txt").read_text()
    for words in (*map(one_line, AWKWARD), "café [U+8336]"):
        assert words in printed


@pytest.mark.once
def test_the_workbench_downloads_them_as_the_graph_is_shown(admin_client, db):
    scenario = stored(rows(), SCRIPT)
    xes, mmd, tex = (reverse("script-file", args=[scenario.pk, x]) for x in ("xes", "mmd", "tex"))
    assert len(etree.fromstring(admin_client.get(xes).content).findall("trace")) == 8
    assert "The core script" in admin_client.get(mmd).text
    assert "The full graph" in admin_client.get(tex, {"full": 1}).text
