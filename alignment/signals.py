"""What upper apps can react to. Each is sent inside the transaction that makes the change."""

from django.dispatch import Signal

script_changed = Signal()
"""With `scenario`, whose script was aligned, restored or approved, or lost its approval."""

labels_in_use = Signal()
"""With `scenario`, before it is realigned. A receiver returns True to have its labels kept."""
