"""Storing an edit once, however often its request arrives."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from loomcore.messages.refusal import Refusal
from loomcore.models import Receipt

KEPT_FOR = timedelta(days=30)

Result = TypeVar("Result")


def store_once(key: str, store: Callable[[], Result]) -> Result | None:
    """Call `store` and return its result, or return None if this key's edit is stored already."""
    if not re.fullmatch("[0-9a-f]{32}", key):
        raise Refusal('"Idempotency-Key" must be 32 hexadecimal digits.')
    Receipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    # A repeat that overtakes the first request waits here, and a refusal leaves no receipt.
    with transaction.atomic():
        _, is_new = Receipt.objects.get_or_create(key=key)
        return store() if is_new else None
