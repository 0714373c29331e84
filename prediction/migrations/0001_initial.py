import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("acquisition", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrainedPredictor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        help_text="Its name in the registry.", max_length=40, unique=True
                    ),
                ),
                (
                    "file",
                    models.FileField(
                        help_text="No name is ever used twice.", upload_to="predictors"
                    ),
                ),
                ("size", models.PositiveBigIntegerField(help_text="Of the file, in bytes.")),
                (
                    "sources",
                    models.JSONField(
                        help_text="The kinds of data that it was asked to learn from."
                    ),
                ),
                ("counts", models.JSONField(help_text="How much it found in each source.")),
                (
                    "marks",
                    models.JSONField(
                        help_text="The state of each source then, to tell if it has changed."
                    ),
                ),
                ("trained_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "contributors",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Whose words it may hold.",
                        related_name="predictors",
                        to="acquisition.contributor",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
    ]
