"""The tables that the apps share."""

from loomcore.models.jobs import Job, Worker
from loomcore.models.receipts import Receipt
from loomcore.models.vectors import VectorBatch

__all__ = ["Job", "Receipt", "VectorBatch", "Worker"]
