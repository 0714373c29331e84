"""The pages now count key presses, so a consent text that lists what is stored must say so.

Only the default text's sentence is changed. People who have consented keep the wording they saw.
"""

from typing import Any

from django.db import migrations

BEFORE = "We store your answers, how long they took, how much of them was pasted, and the id"
AFTER = (
    "We store your answers, how long they took, how many keys you pressed, how much was pasted, "
    "and the id"
)


def mention_key_counts(apps: Any, schema_editor: Any) -> None:
    campaigns = apps.get_model("acquisition", "Campaign").objects
    for campaign in campaigns.filter(consent__contains=BEFORE):
        campaign.consent = campaign.consent.replace(BEFORE, AFTER)
        if old := campaign.wording:
            texts = old.texts | {"consent": old.texts["consent"].replace(BEFORE, AFTER)}
            campaign.wording = campaign.wordings.create(
                language=old.language, texts=texts, terms=old.terms
            )
        campaign.save(update_fields=["consent", "wording"])


class Migration(migrations.Migration):
    dependencies = [("acquisition", "0008_prolific_studies")]

    operations = [migrations.RunPython(mention_key_counts, migrations.RunPython.noop)]
