"""Steps of a study that several tests take, and the comparison that ends them."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import parse_qsl, urlsplit

from django.db import connection
from django.db.models import F

from acquisition.models import Payment, Spending
from acquisition.services.studies.access import study_of
from acquisition.services.studies.checks import check
from acquisition.services.studies.drafts import create_draft
from acquisition.services.studies.recruitment import quote_publishing
from acquisition.services.studies.spendings import spend
from loomcore.messages.refusal import Refusal
from tests.campaigns.crowd import Person

WHY = (
    "Both of the attention checks asked you to type one given word, and neither of your two "
    "answers had it in."
)


def confirm(quote):
    return spend(quote, quote.seal, "admin")


def publish(campaign, **options):
    create_draft(campaign, **options)
    confirm(quote_publishing(campaign))
    campaign.refresh_from_db()
    return campaign


def arrive(prolific, campaign, name):
    return Person(campaign, name, **dict(parse_qsl(urlsplit(prolific.start(name)).query)))


def finish(prolific, campaign, *names):
    for name in names:
        prolific.complete(name, arrive(prolific, campaign, name).finish().code)


def checked(campaign):
    check(study := study_of(campaign))
    campaign.refresh_from_db()
    return study


def let_time_pass():
    Spending.objects.update(created_at=F("created_at") - Spending.SHOWS_WITHIN)


def states(**which):
    return Counter(Payment.objects.filter(**which).values_list("state", flat=True))


def ledger():
    """What the ledger says was paid, in the form of the stand-in's `paid`."""
    rows = Payment.objects.filter(state="paid")
    return as_paid(rows.values_list("visit__contributor__platform_id", "bonus", "amount"))


def as_paid(rows):
    totals = Counter()
    for person, bonus, amount in rows:
        totals[person, "bonus" if bonus else "reward"] += round(amount * 100)
    return dict(totals)


def at_once(*deeds):
    """Do each in a thread of its own, and return how many weren't refused."""
    start = Barrier(len(deeds))

    def attempt(deed):
        start.wait()
        try:
            deed()
        except Refusal:
            return 0
        finally:
            connection.close()
        return 1

    with ThreadPoolExecutor(len(deeds)) as pool:
        return sum(pool.map(attempt, deeds))
