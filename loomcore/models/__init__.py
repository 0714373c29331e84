"""The tables that the apps share."""

from loomcore.models.chats import ChatRun, Exchange
from loomcore.models.jobs import Job, Worker
from loomcore.models.receipts import Receipt
from loomcore.models.vectors import VectorBatch

__all__ = ["ChatRun", "Exchange", "Job", "Receipt", "VectorBatch", "Worker"]
