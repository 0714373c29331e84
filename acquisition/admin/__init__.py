"""The admin pages for sequences, imports, erasure and campaigns."""

from acquisition.admin import sequences as sequences
