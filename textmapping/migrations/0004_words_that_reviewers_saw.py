"""Statements record the words that their authors saw, in place of checksums.

Each is taken to mean what its story says now, so that the upgrade unconfirms no label.
"""

from typing import Any

from django.db import migrations


def restate(apps: Any, schema_editor: Any) -> None:
    mappings = apps.get_model("textmapping", "Mapping").objects
    corrections = apps.get_model("textmapping", "Correction").objects.filter(kind="edit")
    items = apps.get_model("acquisition", "Item").objects.filter(campaign__task="entailment")

    def mapped(story: int, scenario: int | None) -> tuple[int | None, dict[str, Any]]:
        own = mappings.filter(story=story, version__scenario=scenario)
        return own.values_list("version__number", "entailments").first() or (None, {})

    for line in list(corrections):
        number, entailments = mapped(line.story_id, line.scenario_id)
        for said in line.statements:
            if number and said.get("version"):
                said["version"] = number
            _restate(said, entailments)
        line.save(update_fields=["statements"])
    for item in list(items):
        _restate(item.content, mapped(item.content["story"], item.scenario_id)[1])
        item.save(update_fields=["content"])


def _restate(said: dict[str, Any], entailments: dict[str, Any]) -> None:
    has_checksums = said.pop("checksums", None)
    if has_checksums and (found := entailments.get(str(said["span"][0]))):
        said["words"] = {}
        for index, pair in enumerate(found["words"]):
            key = str(pair["span"][0]) if pair["span"] else f"missing {pair['participant']}"
            said["words"][key if index else "verb"] = pair["word"], pair["pattern_word"]


class Migration(migrations.Migration):
    dependencies = [("textmapping", "0003_what_reviewers_saw")]

    operations = [migrations.RunPython(restate)]
