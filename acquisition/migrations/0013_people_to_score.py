from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("acquisition", "0012_variables"),
    ]

    operations = [
        migrations.AddField(
            model_name="scenario",
            name="is_for_scoring",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Alignments, exports, releases and training then take it only if you name it.",
                verbose_name="holds people to score",
            ),
        ),
    ]
