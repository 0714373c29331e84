"""The receipts of edits that review pages have sent."""

from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """Proof that an edit is stored, so that a page may send it again when the reply was lost."""

    key = models.CharField(primary_key=True, max_length=32, help_text="Chosen by the page.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Receipt {self.key}"
