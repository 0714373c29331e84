"""What Prolific says about a submission, in the one spelling that visits store."""

import re

RESERVED, ACTIVE, TIMED_OUT = "RESERVED", "ACTIVE", "TIMED OUT"
AWAITING, APPROVED, PARTLY_APPROVED = "AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED"
RETURNED, REJECTED, SCREENED_OUT = "RETURNED", "REJECTED", "SCREENED OUT"
NO_SUBMISSION = "NO SUBMISSION"
"""Our own word, for a visit that Prolific doesn't know, such as its preview."""
SUBMITTED = (AWAITING, PARTLY_APPROVED, APPROVED)
UNPAID = (RETURNED, REJECTED, SCREENED_OUT)
"""Prolific pays no reward for these."""
GONE = (TIMED_OUT, *UNPAID)
"""Prolific offers these people's places to others."""
STAGES = {
    **dict.fromkeys((RESERVED, ACTIVE), 1),
    **dict.fromkeys((TIMED_OUT, AWAITING), 2),
    **dict.fromkeys(UNPAID, 3),
    **dict.fromkeys((PARTLY_APPROVED, APPROVED), 4),
}
"""The order in which statuses usually follow each other."""
AT_WORK = (RESERVED, ACTIVE)
ENDED = (APPROVED, PARTLY_APPROVED, *GONE)


def read_status(written: str) -> str:
    """A status in our spelling. Prolific writes TIMED-OUT, AWAITING REVIEW and AWAITING_REVIEW."""
    return re.sub(r"[\s_-]+", " ", written.upper()).strip()[:40]
