"""Mappings get a place for the labels that a chat model gives."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("textmapping", "0004_words_that_reviewers_saw"),
    ]

    operations = [
        migrations.AddField(
            model_name="mapping",
            name="model_labels",
            field=models.JSONField(
                default=list,
                help_text="A chat model's. They apply over the mapper's, and under people's.",
            ),
        ),
    ]
