"""Each backup in `stored/` is a small model-written project, which every version must open whole.

Add one when a release changes what is stored. Never change or remove one.
To keep it small, the weights of a stored predictor's network are zeros.
"""

import ast
import csv
import hashlib
import json
import re
import zipfile
import zlib
from importlib import import_module
from pathlib import Path
from textwrap import dedent

import pytest
from django.apps import apps
from django.core.files.storage import default_storage

from prediction.formats.model_file import SavedState, read_state, write_state
from prediction.models import TrainedPredictor

BACKUPS = sorted((Path(__file__).parent / "stored").glob("*.zip"))

WITH_IDS = Path(__file__).parent / "stored" / "with-ids-from-files.zip"
PRIVATE = re.compile(rb"example\.org|madeup|5f0a0a0a", re.IGNORECASE)


def events_of(script):
    return {
        event["label"]: [[x["sequence"], x["position"]] for x in event["descriptions"]]
        for event in script["events"]
    }


def renamed(events, ids):
    return {label: [[ids.get(x, x), at] for x, at in steps] for label, steps in events.items()}


def leaks(archive, folders=""):
    with zipfile.ZipFile(archive) as files:
        names = (name for name in files.namelist() if name.startswith(folders))
        return {name for name in names if PRIVATE.search(name.encode() + files.read(name))}


def in_shell(project, code):
    return json.loads(project.run("shell", "--verbosity", 0, "--command", dedent(code)))


@pytest.mark.slow
@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_stored_project_opens_whole(project, backup, tmp_path):
    expected = json.loads(backup.with_suffix(".json").read_text())
    project.run("restore", backup)
    project.run("backup", again := tmp_path / "again.zip")
    before, after = (json.loads(zipfile.ZipFile(x).read("manifest.json")) for x in (backup, again))
    for table, stored in before["tables"].items():
        assert after["tables"][table]["rows"] >= stored["rows"], table

    for name in ("steps", "links", "scripts", "mentions"):
        project.run("export", name, "--out", tmp_path)
    with (tmp_path / "steps.csv").open(encoding="utf-8", newline="") as file:
        assert [row["text"].lstrip("'") for row in csv.DictReader(file)] == expected["steps"]
    assert len((tmp_path / "links.csv").read_text().splitlines()) == expected["links"] + 1
    script = json.loads((tmp_path / "making-tea.json").read_text(encoding="utf-8"))
    assert events_of(script) == renamed(expected["events"], expected.get("renamed", {}))
    stories = map(json.loads, (tmp_path / "mentions.jsonl").read_text("utf-8").splitlines())
    (story,) = (one for one in stories if one["scenario"] == "making tea")
    assert [[x["start"], x["type"], x["confirmed"]] for x in story["events"]] == expected[
        "mentions"
    ]
    version = expected.get("version", "1.0")
    bundle = Path(project.run("release", "fetch", version, "--out", tmp_path).strip())
    assert hashlib.sha256(bundle.read_bytes()).hexdigest() == expected["release"]
    approvals = Path(project.run("campaign", "pay", "making tea", "--out", tmp_path).strip())
    assert approvals.read_text().split() == [expected["payee"]]


@pytest.mark.slow
def test_stored_ids_that_could_name_people_are_replaced_everywhere(project, tmp_path):
    assert len(leaks(WITH_IDS, ("tables/", "files/predictors/"))) == 8
    said = project.attempt("restore", WITH_IDS).stderr
    project.run("backup", again := tmp_path / "again.zip")
    assert leaks(again, ("tables/", "files/predictors/")) == set()
    assert project.query("SELECT key FROM acquisition_story ORDER BY id") == [
        ("story_001",),
        ("cake_007",),
    ]

    ((reference,),) = project.query("SELECT compressed FROM textmapping_reference")
    assert b'<story id="cake_007"' in zlib.decompress(reference)
    assert "Story cake_007" in project.run("erase", "A1MADEUP00004X", "--dry-run")

    assert "Release 1.0 holds ids that could name people, and is withdrawn" in said
    assert "withdrawn" in project.refusal("release", "fetch", "1.0", "--out", tmp_path)
    assert leaks(Path(re.search(r"stays in (.*?\.zip)", said)[1]))
    assert not leaks(project.run("release", "build", "1.1", "--out", tmp_path).splitlines()[-1])
    project.run("export", "inscript", "--out", tmp_path / "inscript")
    assert not any(PRIVATE.search(path.read_bytes()) for path in tmp_path.rglob("*.xml"))

    for name, content in json.loads(WITH_IDS.with_suffix(".json").read_bytes())["files"].items():
        (tmp_path / name).write_text(content)
        assert "Nothing is new" in project.run("import", tmp_path / name)


@pytest.mark.slow
def test_a_release_whose_file_is_missing_is_judged_by_its_scenarios(project, tmp_path):
    with zipfile.ZipFile(WITH_IDS) as whole, zipfile.ZipFile(tmp_path / "part.zip", "w") as part:
        for name in whole.namelist():
            if not name.startswith("files/releases/"):
                part.writestr(name, whole.read(name))
    said = project.attempt("restore", tmp_path / "part.zip", "--allow-missing-files").stderr
    assert re.search(r"Release 1.0 may hold ids .* \S+1.0.zip can't be read", said)
    states = project.query("SELECT version, state FROM scriptloom_release ORDER BY id")
    assert states == [("0.9", "built"), ("1.0", "withdrawn")]


@pytest.mark.django_db
def test_a_predictor_keeps_the_short_ids_of_texts_that_have_gone_or_moved():
    names = ["old name/17", "cake_001", "old name/pat@example.org", "pat@example.org"]
    write_state(
        path := Path(default_storage.path("a")), "default", SavedState({}, {"stories": names})
    )
    TrainedPredictor.objects.create(
        model="default", file="a", size=0, sources=[], counts={}, marks={}
    )
    import_module("scriptloom.migrations.0002_ids_that_name_nobody")._follow_in_predictor(apps, {})
    assert read_state(path)[1].values["stories"] == [*names[:2], "text 3", "text 4"]


def test_no_migration_of_data_depends_on_the_products_code():
    paths = sorted((root := Path(__file__).parents[2]).glob("*/migrations/*.py"))
    ours = {path.relative_to(root).parts[0] for path in paths}
    for path in paths:
        if path.name != "0001_initial.py":  # A field's default is named by its function.
            nodes = list(ast.walk(ast.parse(path.read_text())))
            modules = {x.module for x in nodes if isinstance(x, ast.ImportFrom)}
            modules |= {y.name for x in nodes if isinstance(x, ast.Import) for y in x.names}
            assert not {x for x in modules if x.split(".")[0] in ours and ".migrations." not in x}


@pytest.mark.slow
def test_reviews_and_campaigns_go_on_under_the_new_ids(project):
    expected = json.loads(WITH_IDS.with_suffix(".json").read_bytes())
    project.run("restore", WITH_IDS)
    script, asked_twice, found = in_shell(
        project,
        """
        import json
        from acquisition.services.erasure.traces import find_imported_work
        from acquisition.services.campaigns.places import propose_items
        from alignment.formats.script_json import script_document
        from alignment.services.decisions import undo

        tea = Scenario.objects.get(name="making tea")
        script = script_document(undo(tea, User.objects.get()).review.script)
        asked_twice = []
        for campaign in Campaign.objects.filter(task__in=["link", "pair"]):
            keys, proposed = (
                {json.dumps(x.content, sort_keys=True): x.key for x in items}
                for items in (campaign.items.all(), propose_items(campaign)[tea])
            )
            asked_twice.append([keys[x] != proposed[x] for x in keys.keys() & proposed.keys()])
        ids = "pat@example.org", "5f0a0a0a0a0a0a0a0a0a0ab0", "sam@example.org"
        found = [row.key for x in ids for rows in find_imported_work(x) for row in rows]
        print(json.dumps([script, asked_twice, found]))
        """,
    )
    assert events_of(script) == renamed(expected["events_after_undo"], expected["renamed"])
    assert [set(items) for items in asked_twice] == [{False}, {False}]
    assert found == ["2", "4", "story_001"]


@pytest.mark.slow
@pytest.mark.english
def test_a_stored_predictor_names_its_texts_by_their_new_ids(project):
    project.run("restore", WITH_IDS)
    answer = project.run("predict", "I filled the kettle. I boiled the water.", "--json")
    assert re.search(r'such as \\"(story_001|making tea/[234])', answer)
    assert not PRIVATE.search(answer.encode())
