"""Corrections get the columns of a log's lines, and each independent pass gets a row."""

from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

DEEDS = {
    "accept": "accepted",
    "retype": "retyped",
    "add": "added",
    "remove": "removed",
    "resize": "resized",
    "chain": "changed the chain of",
    "pattern": "picked a pattern for",
    "word": "relabelled a word of",
    "entailment": "confirmed the entailment of",
    "undo": "undid",
    "redo": "redid",
}
FILLED = ["number", "kind", "target", "summary", "action", "branch"]


def fill_the_log(apps: Any, schema_editor: Any) -> None:
    corrections = apps.get_model("textmapping", "Correction").objects
    branches = apps.get_model("textmapping", "StoryBranch").objects
    stories = apps.get_model("acquisition", "Story").objects
    for story in list(corrections.order_by().values_list("story", flat=True).distinct()):
        text = stories.values_list("text", flat=True).get(pk=story)
        lines = {line.pk: line for line in corrections.filter(story=story).order_by("id")}
        passes: dict[Any, Any] = {}
        for line in lines.values():
            _fill(line, lines, text)
            if line.independent:
                key = line.scenario_id, line.author_id or line.author_name
                line.branch = passes[key] = passes.get(key) or _start_pass(branches, line)
        corrections.bulk_update(lines.values(), FILLED, batch_size=100)
    # PostgreSQL alters no table while checks of its rows are pending.
    schema_editor.connection.check_constraints([corrections.model._meta.db_table])


def _fill(line: Any, lines: dict[int, Any], text: str) -> None:
    # Campaigns' items point at corrections by id, so the id becomes the number.
    line.number, deed = line.pk, DEEDS.get(line.action, line.action)
    if line.undoes_id:
        earlier = lines[line.undoes_id]
        edit = lines[earlier.target] if earlier.target else earlier
        line.kind, line.action = line.action, ""
        line.target, line.summary = edit.number, f'{deed} "{edit.summary}"'
    elif len(line.statements) == 1:
        line.summary = f"{deed} “{text[slice(*line.statements[0]['span'])]}”"
    else:
        line.summary = f"{deed} {len(line.statements)} mentions"


def _start_pass(branches: Any, first: Any) -> Any:
    return branches.create(
        story_id=first.story_id,
        scenario_id=first.scenario_id,
        reviewer_id=first.author_id,
        reviewer_name=first.author_name,
        started_at=first.created_at,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0010_what_prolific_has_paid"),
        ("textmapping", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="correction",
            options={"ordering": ["number"]},
        ),
        migrations.AddField(
            model_name="correction",
            name="kind",
            field=models.CharField(
                choices=[
                    ("edit", "Edit"),
                    ("undo", "Undo"),
                    ("redo", "Redo"),
                    ("align", "Align"),
                    ("restore", "Restore"),
                    ("save", "Save"),
                    ("approve", "Approve"),
                    ("withdraw", "Withdraw"),
                ],
                default="edit",
                max_length=10,
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="correction",
            name="number",
            field=models.PositiveIntegerField(
                default=0, help_text="Counts through all branches of its subject."
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="correction",
            name="summary",
            field=models.TextField(default=""),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="correction",
            name="target",
            field=models.PositiveIntegerField(
                blank=True, help_text="The line that it undoes, redoes or goes back to.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="correction",
            name="action",
            field=models.CharField(blank=True, help_text="Which edit it was.", max_length=20),
        ),
        migrations.AlterField(
            model_name="correction",
            name="author_name",
            field=models.CharField(blank=True, help_text="Outlives the account.", max_length=150),
        ),
        migrations.CreateModel(
            name="StoryBranch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reviewer_name", models.CharField(max_length=150)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="acquisition.scenario",
                    ),
                ),
                (
                    "story",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="branches",
                        to="acquisition.story",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="correction",
            name="branch",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="corrections",
                to="textmapping.storybranch",
            ),
        ),
        migrations.RunPython(fill_the_log),
        migrations.RemoveField(
            model_name="correction",
            name="independent",
        ),
        migrations.RemoveField(
            model_name="correction",
            name="undoes",
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(
                fields=("story", "number"), name="one_correction_a_number"
            ),
        ),
    ]
