"""Gives scenarios a language. Those that are stored go by their campaigns and answers."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0010_what_prolific_has_paid"),
    ]

    operations = [
        migrations.AddField(
            model_name="scenario",
            name="chosen_language",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="A tag such as de or pt-BR, or mul for several. Leave it empty to go by the campaigns and the answers.",
                max_length=20,
                verbose_name="language",
            ),
        ),
        migrations.AddField(
            model_name="scenario",
            name="found_language",
            field=models.JSONField(
                db_default={}, default=dict, editable=False, help_text="As it was at one revision."
            ),
        ),
    ]
