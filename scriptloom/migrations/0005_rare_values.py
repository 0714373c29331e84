"""Lets a release's build know whether rare values were allowed."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scriptloom", "0004_variables"),
    ]

    operations = [
        migrations.AddField(
            model_name="release",
            name="allows_rare",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Whether it may hold values that few share.",
            ),
        ),
    ]
