"""Reading Prolific's export of a study, to compare the ledger with it."""

from datetime import UTC, datetime

from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign
from acquisition.services.campaigns.submissions import Reconciliation, Submission, apply_submissions
from loomcore.files.sources import Source
from loomcore.files.tables import read_table

COLUMNS = ("participant_id", "status")


def reconcile(campaign: Campaign, export: Source) -> Reconciliation:
    """Only the status is kept: demographics are never read."""
    return apply_submissions(campaign, _read_export(export))


def _read_export(export: Source) -> list[Submission]:
    table = read_table(export, COLUMNS)
    table.require(*COLUMNS)
    submissions = []
    for place, cells in table.rows(*COLUMNS, "submission_id", "started_at"):
        person, status, session, start = map(printable, cells)
        if not person or not status:
            raise place.refusal("The participant id or the status is empty. Export it again.")
        submissions.append(Submission(person, session, status, _moment(start)))
    return submissions


def _moment(written: str) -> datetime | None:
    """Prolific writes ISO times in UTC. One that a spreadsheet has rewritten proves nothing."""
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
