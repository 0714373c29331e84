"""Passes get suggestions of their own, and statements record what their authors saw.

The statements that are stored already are taken to mean what the story says now.
"""

import zlib
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def fill_in(apps: Any, schema_editor: Any) -> None:
    _doubt_earlier_passes(apps)
    _stamp_statements(apps)
    # PostgreSQL builds no index on a table while checks of its rows are pending.
    schema_editor.connection.check_constraints(["textmapping_storybranch"])


def _doubt_earlier_passes(apps: Any) -> None:
    """They keep the suggestions that they have been showing, which may have learned from others."""
    branches = apps.get_model("textmapping", "StoryBranch").objects
    mappings = apps.get_model("textmapping", "Mapping").objects
    branches.update(is_blind=False)
    for pk, story, scenario in list(branches.values_list("pk", "story", "scenario")):
        if shown := mappings.filter(story=story, version__scenario__pk=scenario).first():
            branches.filter(pk=pk).update(version=shown.version_id, suggestions=shown.mentions)


def _stamp_statements(apps: Any) -> None:
    corrections = apps.get_model("textmapping", "Correction").objects
    items = apps.get_model("acquisition", "Item").objects
    items = items.filter(campaign__task__in=["mention", "entailment"])
    versions: dict[int, dict[str, list[int]]] = {}
    for pk in list(corrections.filter(kind="edit").values_list("pk", flat=True)):
        line = corrections.get(pk=pk)
        if line.scenario_id not in versions:
            versions[line.scenario_id] = _versions_by_type(apps, line.scenario_id)
        number, entailments = _mapped(apps, line.story_id, line.scenario_id)
        for said in line.statements:
            if said.get("type") and said["type"] != "protagonist":
                having = versions[line.scenario_id].get(said["type"], [])
                said["version"] = max((n for n in having if n <= (number or n)), default=None)
                said["imported"] = not having
            if "pattern" in said and not line.branch_id:
                said |= _checksums(said, entailments)
        line.save(update_fields=["statements"])
    for item in list(items):
        number, entailments = _mapped(apps, item.content["story"], item.scenario_id)
        is_typing = "pattern" not in item.content
        item.content |= {"version": number} if is_typing else _checksums(item.content, entailments)
        item.save(update_fields=["content"])


def _versions_by_type(apps: Any, scenario: int | None) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    versions = apps.get_model("alignment", "ScriptVersion").objects.filter(scenario=scenario)
    for number, body in versions.values_list("number", "body").iterator():
        for id in (*(x["id"] for x in body["events"]), *(x[0] for x in body["participants"])):
            found.setdefault(id, []).append(number)
    return found


def _mapped(apps: Any, story: int, scenario: int | None) -> tuple[int | None, dict[str, Any]]:
    mappings = apps.get_model("textmapping", "Mapping").objects
    own = mappings.filter(story=story, version__scenario=scenario)
    return own.values_list("version__number", "entailments").first() or (None, {})


def _checksums(said: dict[str, Any], entailments: dict[str, Any]) -> dict[str, Any]:
    found = entailments.get(str(said["span"][0]))
    if not found or (found["event"], found["pattern"]) != (said["type"], said["pattern"]):
        return {}
    sums = {}
    for index, pair in enumerate(found["words"]):
        key = str(pair["span"][0]) if pair["span"] else f"missing {pair['participant']}"
        words = f"{pair['word']}\n{pair['pattern_word']}".encode()
        sums[key if index else "verb"] = zlib.crc32(words) % 256
    return {"checksums": sums}


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0010_what_prolific_has_paid"),
        ("alignment", "0002_decisions_in_the_shared_log"),
        ("textmapping", "0002_corrections_in_the_shared_log"),
    ]

    operations = [
        migrations.AddField(
            model_name="mapping",
            name="outdated_count",
            field=models.PositiveIntegerField(
                default=0,
                help_text="Labels that have changed their meaning since they were confirmed.",
            ),
        ),
        migrations.AddField(
            model_name="storybranch",
            name="imported_types",
            field=models.JSONField(
                default=dict,
                help_text="The names in other stories' InScript files, which it may use too.",
            ),
        ),
        migrations.AddField(
            model_name="storybranch",
            name="is_blind",
            field=models.BooleanField(
                default=True,
                help_text="False if it began with suggestions that had learned from people.",
            ),
        ),
        migrations.AddField(
            model_name="storybranch",
            name="suggestions",
            field=models.JSONField(
                default=dict,
                help_text="The story's unaided mapping to that version, as the pass began.",
            ),
        ),
        migrations.AddField(
            model_name="storybranch",
            name="version",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="alignment.scriptversion",
            ),
        ),
        migrations.CreateModel(
            name="UnaidedMapping",
            fields=[
                (
                    "story",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="unaided",
                        serialize=False,
                        to="acquisition.story",
                    ),
                ),
                ("mentions", models.JSONField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="alignment.scriptversion",
                    ),
                ),
            ],
        ),
        migrations.RunPython(fill_in),
    ]
