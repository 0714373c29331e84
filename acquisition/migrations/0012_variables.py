"""Gives sequences, stories and visits variables, and campaigns the means to ask for them."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0011_scenario_languages"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="link_parameters",
            field=models.CharField(blank=True, db_default="", default="", max_length=500),
        ),
        migrations.AddField(
            model_name="campaign",
            name="questions",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="sequence",
            name="variables",
            field=models.JSONField(
                blank=True,
                db_default={},
                default=dict,
                help_text="Facts about its writer, by name.",
            ),
        ),
        migrations.AddField(
            model_name="story",
            name="variables",
            field=models.JSONField(
                blank=True,
                db_default={},
                default=dict,
                help_text="Facts about its writer, by name.",
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="has_questions",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Whether the campaign's questions still wait.",
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="variables",
            field=models.JSONField(
                blank=True,
                db_default={},
                default=dict,
                help_text="From the link and the questions. Each text takes a copy, and the end clears it.",
            ),
        ),
    ]
