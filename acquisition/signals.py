"""What upper apps can react to. Each is sent inside the transaction that makes the change."""

from django.dispatch import Signal

answer_stored = Signal()
"""With `assignment`. Sent in a contributor's request: receivers only submit delayed jobs."""

inclusion_changed = Signal()
"""With `scenarios`, in which answers, sequences or stories were left out or taken back."""

scenario_renamed = Signal()
"""With `scenario`, and `old_key`: the `name_key` that it had."""

contributor_erased = Signal()
"""With `contributor`, their `scenarios`, and the query sets `sequences` and `stories`.

`contributor` is None for imported sequences and stories. The rows are already blank, and `steps`
has what they said. Receivers drop what they derived, and may return a sentence about it.
"""

erasure_finishing = Signal()
"""Sent after an erasure's transaction, and again until nothing is left to do.

Receivers delete files, and return a sentence if any is left.
"""
