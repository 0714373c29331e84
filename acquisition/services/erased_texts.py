"""Telling what has been erased: its rows stay, with blank text."""

from django.db import connection
from django.db.models import QuerySet

from acquisition.models import Sequence, Story

ERASURE_LOCK = 0x5C21_7101


def erased_sequences() -> QuerySet[Sequence]:
    return Sequence.objects.filter(included=False, steps__text="")


def erased_stories() -> QuerySet[Story]:
    return Story.objects.filter(included=False, text="")


def lock_erasure() -> None:
    """Until the transaction ends, no other erases. One that has begun shows after this."""
    # On SQLite the transaction already holds the only write lock.
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ERASURE_LOCK])
