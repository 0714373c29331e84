import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0010_what_prolific_has_paid"),
        ("alignment", "0002_decisions_in_the_shared_log"),
    ]

    operations = [
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of which decisions it sums up.", max_length=64
                    ),
                ),
                (
                    "script_key",
                    models.CharField(
                        blank=True,
                        help_text="A digest of the script that its moves apply to.",
                        max_length=64,
                    ),
                ),
                ("body", models.TextField()),
                (
                    "branch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="alignment.branch",
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checkpoints",
                        to="acquisition.scenario",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
