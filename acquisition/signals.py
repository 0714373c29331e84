"""The signals that upper apps can react to. Most are sent in the transaction of the change."""

from django.dispatch import Signal

answer_stored = Signal()
"""Sent with `assignment`, in a contributor's request, so receivers only submit delayed jobs."""

inclusion_changed = Signal()
"""Sent with the `scenarios` in which answers, sequences or stories were excluded or included."""

scenario_renamed = Signal()
"""Sent with `scenario`, and `old_key`, which is the `name_key` that it had."""

contributor_erased = Signal()
"""Sent with `contributor`, their `scenarios`, and the query sets `sequences` and `stories`.

`contributor` is None for imported sequences and stories. The rows are already blank, and `steps`
has what they said. Receivers drop what they derived, and may return a sentence about it.
"""

erasure_finishing = Signal()
"""Sent after an erasure's transaction, and again until nothing is left to do.

Receivers delete files, and return a sentence if any is left.
"""
