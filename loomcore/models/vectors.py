"""The table of stored sentence vectors."""

from django.db import models


class VectorBatch(models.Model):
    collection = models.CharField(max_length=40, db_index=True)
    revision = models.TextField()
    digests = models.BinaryField(help_text="The texts' digests, end to end.")
    vectors = models.BinaryField(help_text="A row of little-endian 32-bit floats for each text.")

    def __str__(self) -> str:
        return f"Vectors of {self.collection}"
