"""A campaign that people have finished, and its pay files."""

from acquisition.services.payments import ledger
from tests.campaigns.crowd import Person, campaign_of


def finished(*names, **settings):
    campaign = campaign_of(platform="prolific", **settings)
    for name in names:
        Person(campaign, name).finish()
    return campaign


def files(campaign, bonus=False):
    return [ledger.hand_out(one) for one in ledger.make_payouts(campaign, bonus=bonus)]
