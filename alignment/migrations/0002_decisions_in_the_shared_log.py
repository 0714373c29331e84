from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alignment", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="decision",
            name="last_serial",
            field=models.PositiveIntegerField(
                default=0, help_text="The highest number in any id so far. An undo or a redo has 0."
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="number",
            field=models.PositiveIntegerField(
                help_text="Counts through all branches of its subject."
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="target",
            field=models.PositiveIntegerField(
                blank=True, help_text="The line that it undoes, redoes or goes back to.", null=True
            ),
        ),
    ]
