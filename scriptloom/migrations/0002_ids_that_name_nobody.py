"""Replaces each stored id from a file that could name a person, wherever it stands.

It reads what was stored at this point of the history, so it knows those layouts itself.
Every command loads this file, so slow imports wait until it runs.
"""

import json
import re
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import migrations

from scriptloom.migrations._rules_of_0002 import (
    PredictorFile,
    StepKey,
    fresh_ids,
    hidden,
    hidden_contributor_id,
    is_harmless,
    kept_of,
    story_words,
    text_digest,
)

Ids = dict[str, str]
"""The new id for each old one."""

BATCH_SIZE = 200
DECISION_FIELDS = ("edit", "statements", "reversal", "steps")
COPIED = re.compile(r"(.* is also in (sequence|story) )(.*)\.")
XML_ID = re.compile(rb'<story id="([^"]*)"')


def replace_ids(apps: Apps, schema_editor: Any) -> None:
    scenarios = dict(apps.get_model("acquisition", "Scenario").objects.values_list("id", "name"))
    _hide_contributors(apps)
    sequences = {pk: _rename_sequences(apps, pk, name) for pk, name in scenarios.items()}
    stories = _rename_stories(apps, scenarios)
    _rename_in_references(apps, scenarios)
    for pk, ids in sequences.items():
        if ids:
            _follow_in_scripts(apps, pk, ids)
            _follow_in_items(apps, pk, ids)
    has_changed = bool(stories) or any(sequences.values())
    if has_changed:
        _follow_in_flags(apps, sequences, stories)
        _follow_in_jobs(apps, [stories, *sequences.values()])
    texts = {
        f"{scenarios[pk]}/{a}": f"{scenarios[pk]}/{b}"
        for pk in scenarios
        for a, b in sequences[pk].items()
    }
    _follow_in_predictor(apps, stories | texts)
    _withdraw_releases(apps, sequences, stories)
    if has_changed:
        _tell("Ids from files that could name people were replaced by numbers.")


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _hide_contributors(apps: Apps) -> None:
    imported = apps.get_model("acquisition", "Contributor").objects.filter(platform="import")
    rows, taken = list(imported.only("platform_id").order_by("id")), set()
    for row in rows:
        digest = hidden_contributor_id(row.platform_id)
        # Two spellings of an e-mail address stay two people, as their links may be the same.
        row.platform_id = hidden(f"{row.pk} {digest}") if digest in taken else digest
        taken.add(digest)
    imported.bulk_update(rows, ["platform_id"], BATCH_SIZE)


def _rename_sequences(apps: Apps, scenario_id: int, scenario: str) -> Ids:
    table = apps.get_model("acquisition", "Sequence").objects
    rows = list(
        table.filter(scenario=scenario_id)
        .only("key", "source_id", "writer_digests", "origin")
        .order_by("id")
    )
    given = [row for row in rows if row.origin != "campaign"]
    unfit = (row.key for row in given if not is_harmless(row.key, scenario, len(rows)))
    ids = fresh_ids(unfit, {row.key for row in rows}, "{}")
    _store(table, [(row, scenario) for row in given], ids)
    return ids


def _rename_stories(apps: Apps, scenarios: dict[int, str]) -> Ids:
    table = apps.get_model("acquisition", "Story").objects
    rows = list(
        table.only("key", "source_id", "writer_digests", "origin", "scenario").order_by("id")
    )
    given = [
        (row, story_words(scenarios.get(row.scenario_id or 0, "")))
        for row in rows
        if row.origin != "campaign"
    ]
    unfit = (row.key for row, words in given if not is_harmless(row.key, words))
    ids = fresh_ids(unfit, {row.key for row in rows}, "story_{:03}")
    _store(table, given, ids)
    return ids


def _rename_in_references(apps: Apps, scenarios: dict[int, str]) -> None:
    """An InScript file has an id of its own, beside its name."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False)
    references = apps.get_model("textmapping", "Reference").objects.select_related("story")
    for pk in list(references.values_list("pk", flat=True)):
        row = references.get(pk=pk)
        root, story = etree.fromstring(zlib.decompress(row.compressed), parser), row.story
        words = story_words(scenarios.get(story.scenario_id or 0, ""))
        _, digests = kept_of(root.get("id", ""), words)
        if digests:
            root.set("id", story.key)
            xml = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
            references.filter(pk=pk).update(compressed=zlib.compress(xml, 1))
            story.writer_digests = " ".join(sorted(digests.union(story.writer_digests.split())))
            story.save(update_fields=["writer_digests"])


def _store(table: Any, rows: list[tuple[Any, str]], ids: Ids) -> None:
    """Each row comes with the words that its id may hold."""
    for row, words in rows:
        source_id, digests = kept_of(row.source_id, words)
        if row.key in ids or digests:
            table.filter(pk=row.pk).update(
                key=ids.get(row.key, row.key),
                source_id=source_id,
                writer_digests=" ".join(sorted(digests.union(row.writer_digests.split()))),
            )


def _renamed(value: Any, ids: Ids) -> Any:
    """In a decision or an item, only a step is a list of a text and a number."""
    match value:
        case [str(sequence), int(position)]:
            return [ids.get(sequence, sequence), position]
        case list():
            return [_renamed(item, ids) for item in value]
        case dict():
            return {name: _renamed(item, ids) for name, item in value.items()}
    return value


def _follow_in_scripts(apps: Apps, scenario_id: int, ids: Ids) -> None:
    versions = apps.get_model("alignment", "ScriptVersion").objects.filter(scenario=scenario_id)
    for pk in list(versions.values_list("id", flat=True)):
        body = versions.values_list("body", flat=True).get(pk=pk)
        for event in body["events"]:
            event["label_source"] = _renamed(event["label_source"], ids)
        for step in (*body["unassigned"], *(x for event in body["events"] for x in event["steps"])):
            step[0] = ids.get(step[0], step[0])
        versions.filter(pk=pk).update(body=body)
    decisions = apps.get_model("alignment", "Decision").objects.filter(scenario=scenario_id)
    for pk in list(decisions.values_list("id", flat=True)):
        fields = decisions.values(*DECISION_FIELDS).get(pk=pk)
        decisions.filter(pk=pk).update(**_renamed(fields, ids))


def _follow_in_items(apps: Apps, scenario_id: int, ids: Ids) -> None:
    """An item's key is a digest of its steps, which keeps a campaign from asking twice."""
    items = apps.get_model("acquisition", "Item").objects.filter(scenario=scenario_id)
    about_steps = items.filter(campaign__task__in=["link", "pair"])
    for pk, key, stored in list(about_steps.values_list("id", "key", "content")):
        content = _renamed(stored, ids)
        if "other" in content:
            content["other"] = ids.get(content["other"], content["other"])
            # The key holds the known answer as it was proposed. A reviewer may have set another.
            for known in (None, *_positions(apps, scenario_id, content["other"])):
                if key == text_digest(repr((*stored["step"], known))):
                    key = text_digest(repr((*content["step"], known)))
        else:
            key = text_digest(repr(sorted(StepKey(*content[side]) for side in "ab")))
        items.filter(pk=pk).update(key=key, content=content)


def _positions(apps: Apps, scenario_id: int, key: str) -> list[int]:
    steps = apps.get_model("acquisition", "Step").objects
    own = steps.filter(sequence__scenario=scenario_id, sequence__key=key)
    return list(own.values_list("position", flat=True))


def _follow_in_flags(apps: Apps, sequences: dict[int, Ids], stories: Ids) -> None:
    """A near-copy's flag names what it is like."""
    answers = apps.get_model("acquisition", "Assignment").objects
    flagged = answers.filter(suspicion__gt=0).values_list("id", "item__scenario", "flags")
    for pk, scenario_id, flags in list(flagged):
        for flag in flags:
            if found := COPIED.fullmatch(flag["reason"]):
                ids = stories if found[2] == "story" else sequences[scenario_id]
                flag["reason"] = f"{found[1]}{ids.get(found[3], found[3])}."
                answers.filter(pk=pk).update(flags=flags)


def _follow_in_jobs(apps: Apps, renamed: list[Ids]) -> None:
    """A failure may name a sequence or a story, without saying of which scenario."""
    old = sorted({name for ids in renamed for name in ids}, key=len, reverse=True)
    failed = apps.get_model("loomcore", "Job").objects.filter(state="failed")
    for pk, message in list(failed.values_list("id", "message")):
        if named := "|".join(re.escape(name) for name in old if name in message):
            pattern = rf"((?i:sequence|story) \"?)(?:{named})(?!\w)"
            failed.filter(pk=pk).update(message=re.sub(pattern, r"\1(renamed)", message))


def _follow_in_predictor(apps: Apps, ids: Ids) -> None:
    """Only the default model keeps its texts' ids, also of those that were deleted since."""
    rows = apps.get_model("prediction", "TrainedPredictor").objects.filter(model="default")
    if not (name := rows.values_list("file", flat=True).first()):
        return
    try:
        file = PredictorFile(path := Path(default_storage.path(name)))
    except (OSError, ValueError):
        if ids:
            rows.delete()
            _tell("The default predictor's file can't be read to replace its ids. Train it again.")
        return
    stories = apps.get_model("acquisition", "Story").objects.values_list("key", flat=True)
    sequences = apps.get_model("acquisition", "Sequence").objects.values_list(
        "scenario__name", "key"
    )
    current = {*stories, *map("/".join, sequences)}
    names = [
        ids.get(text, text if text in current or _names_nobody(text) else f"text {number}")
        for number, text in enumerate(file.values["stories"], start=1)
    ]
    if names != file.values["stories"]:
        file.values["stories"] = names
        file.save()
    rows.update(size=path.stat().st_size)  # An attempt that was cut off may have saved the file.


def _names_nobody(text: str) -> bool:
    """A story's id, or a scenario's name and a sequence's id with a slash between."""
    scenario, _, key = text.rpartition("/")
    return is_harmless(key, story_words(scenario))


def _withdraw_releases(apps: Apps, sequences: dict[int, Ids], stories: Ids) -> None:
    """An archive is frozen, so it stays as it is. Nothing hands it out any more."""
    built = apps.get_model("scriptloom", "Release").objects.filter(state="built")
    for release in list(built):
        path = default_storage.path(release.bundle.name)
        try:
            with zipfile.ZipFile(path) as archive:
                holds_ids = _holds_ids(archive)
            told = (
                f"holds ids that could name people, and is withdrawn. Its archive stays in {path}"
            )
        except (OSError, zipfile.BadZipFile, zlib.error):
            holds_ids = any(sequences[one.pk] for one in release.scenarios.all())
            holds_ids |= bool(stories and release.counts.get("story"))
            told = f"may hold ids that could name people, and is withdrawn: {path} can't be read"
        if holds_ids:
            built.filter(pk=release.pk).update(state="withdrawn")
            _tell(
                f"Release {release.version} {told}. Build it under a new version, and replace "
                "any copies that you published."
            )


def _holds_ids(archive: zipfile.ZipFile) -> bool:
    """By its own contents, since its scenarios may have been renamed or deleted."""
    sequences: dict[str, list[str]] = defaultdict(list)
    for row in _rows(archive, "data/sequences/"):
        sequences[row["scenario"]].append(row["sequence"])
    stories = [(x["id"], x["scenario"], x["contributor"]) for x in _rows(archive, "data/stories/")]
    names = {story_id for story_id, *_ in stories}
    xml = (archive.read(x) for x in archive.namelist() if re.fullmatch(r"inscript/.*\.xml", x))
    inside = {x.decode() for data in xml for x in XML_ID.findall(data)} - names
    return not (
        all(is_harmless(x, name, len(ids)) for name, ids in sequences.items() for x in ids)
        and all(writer or is_harmless(x, story_words(name)) for x, name, writer in stories)
        and all(is_harmless(x, story_words("")) for x in inside)
    )


def _rows(archive: zipfile.ZipFile, folder: str) -> Iterator[dict[str, Any]]:
    for name in archive.namelist():
        if name.startswith(folder):
            with archive.open(name) as lines:
                yield from map(json.loads, lines)


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0003_writer_digests"),
        ("alignment", "0001_initial"),
        ("loomcore", "0002_long_jobs"),
        ("prediction", "0002_drafts"),
        ("scriptloom", "0001_initial"),
        ("textmapping", "0001_initial"),
    ]

    operations = [migrations.RunPython(replace_ids, migrations.RunPython.noop)]
