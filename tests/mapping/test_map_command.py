import json
import subprocess
import sys

import pytest

from alignment.formats.script_files import write_script
from tests.support.data import SAMPLE

STORIES = SAMPLE.with_name("stories.jsonl")

pytestmark = pytest.mark.once


def lines(path):
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.english
def test_the_sample_stories_find_their_scripts_in_a_folder(project, tmp_path):
    stories, out = lines(STORIES), tmp_path / "mentions.jsonl"
    unnamed = tmp_path / "stories.jsonl"
    unnamed.write_text("\n".join(json.dumps({"text": one["text"]}) for one in stories))
    project.run("induce", SAMPLE, "--out", tmp_path / "scripts")
    project.run("map", unnamed, "--script", tmp_path / "scripts", "--out", out)
    placed = [pair for pair in zip(lines(out), stories, strict=True) if pair[0]["scenario"]]
    assert len(placed) >= 11  # One story is more about returning boots than about the parcel.
    for story, given in placed:
        assert story["scenario"] == given["scenario"]
        typed = [one for one in story["events"] if one["type"]]
        assert len(typed) >= 3
        assert all({"clause", "verb"} <= set(one["entailment"]) for one in typed)


def test_no_input_is_overwritten_and_training_needs_labels(project, tea, tmp_path):
    script = write_script(tea, tmp_path / "tea.json")
    command = "map", STORIES, "--script", script, "--out"
    assert "one of the input files" in project.refusal(*command, script)
    assert "is labelled" in project.refusal(*command, tmp_path / "o.jsonl", "--train", STORIES)


@pytest.mark.english
@pytest.mark.slow
def test_a_corpus_is_mapped_well_and_scored_as_the_reference_does(project, corpora, tmp_path):
    tree, out = corpora / "bench" / "tree", tmp_path / "mentions.jsonl"
    stories = sorted((tree / "train").iterdir())[:15]
    training = [part for story in stories for part in ("--train", story)]
    given = "--script", tree / "script.json", "--no-entailment", *training
    project.run("map", tree / "stories.jsonl", *given, "--out", out)
    scores = json.loads(project.run("evaluate", "mapping", tree / "test", out, "--json"))
    assert min(scores.values()) > 0.6
    if (scorer := corpora.parent / "tools" / "score.py").exists():
        command = [sys.executable, scorer, "mapping", tree / "test", out]
        reference = json.loads(subprocess.check_output(command))
        assert {name: round(scores[name], 3) for name in reference} == reference
