"""Lets a release name the variables that it holds."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scriptloom", "0003_holdings"),
    ]

    operations = [
        migrations.AddField(
            model_name="release",
            name="variables",
            field=models.JSONField(
                blank=True,
                db_default=[],
                default=list,
                help_text="The names of those that it holds.",
            ),
        ),
    ]
