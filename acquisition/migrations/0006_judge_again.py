"""Tells owners' answers from known ones, and has all choices judged again.

Earlier releases could misjudge votes, and stored an owner's answer as a known one.
"""

from typing import Any

from django.db import migrations


def separate_owner_answers(apps: Any, schema_editor: Any) -> None:
    """Known-answer items take no places, so one that has any was fixed by an owner."""
    items = apps.get_model("acquisition", "Item").objects.exclude(known_answer="")
    fixed = items.filter(assignments__place__in=["held", "filled", "surplus"])
    for pk, label in set(fixed.values_list("id", "known_answer")):
        items.filter(pk=pk).update(owner_answer=label, known_answer="")


def queue_jobs(apps: Any, schema_editor: Any) -> None:
    """The check mends the flags, and the mapping mends the stories' labels."""
    votes = apps.get_model("acquisition", "Assignment").objects.exclude(label="")
    jobs = apps.get_model("loomcore", "Job").objects

    def queue(kind: str, subject: int, title: str, arguments: dict[str, bool]) -> None:
        defaults = {"title": title, "arguments": arguments}
        jobs.update_or_create(kind=kind, subject=str(subject), state="queued", defaults=defaults)

    for pk, name in votes.values_list("campaign", "campaign__name").distinct():
        queue("check-answers", pk, f"Check the answers of {name}", {})
    about_stories = votes.filter(campaign__task__in=["mention", "entailment"])
    for pk, name in about_stories.values_list("item__scenario", "item__scenario__name").distinct():
        queue("map-stories", pk, f"Map the stories of {name}", {"again": True})


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0005_owner_answers_and_key_counts"),
        ("loomcore", "0002_long_jobs"),
    ]

    operations = [
        migrations.RunPython(separate_owner_answers, migrations.RunPython.noop),
        migrations.RunPython(queue_jobs, migrations.RunPython.noop),
    ]
