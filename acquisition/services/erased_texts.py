"""Finding the sequences and stories that were erased, and keeping an erasure from running."""

from django.db import connection
from django.db.models import QuerySet

from acquisition.models import Sequence, Story

ERASURE_LOCK = 0x5C21_7101


def erased_sequences() -> QuerySet[Sequence]:
    """The erased sequences, whose rows stay with blank steps."""
    return Sequence.objects.filter(included=False, steps__text="")


def erased_stories() -> QuerySet[Story]:
    return Story.objects.filter(included=False, text="")


def lock_erasure() -> None:
    """Wait for any erasure that has begun, and let no other start until the transaction ends."""
    # On SQLite the transaction already holds the only write lock.
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ERASURE_LOCK])
