"""Campaigns to test with, and a person who uses the pages as a browser without scripts would."""

from datetime import timedelta
from urllib.parse import urlencode, urljoin, urlsplit

from django.test import Client
from django.utils import timezone
from lxml import html

from acquisition.models import Assignment, Scenario
from acquisition.services.campaigns.judgements import judge, with_outcomes
from acquisition.services.campaigns.setup import create_campaign, open_campaign
from alignment.script.assembly import assemble
from alignment.script.structure import Description, Event
from alignment.services.versions import store_version
from tests.support.data import store

STEPS = ["Fill the kettle", "Boil the water", "Get a mug", "Add a tea bag", "Pour the water"]
WORDINGS = {
    "boil": ["boil water", "Boil the water", "heat the kettle", "switch the kettle on"],
    "bag": ["add a tea bag", "put a bag in", "add the tea bag", "drop in the tea"],
    "pour": ["pour water", "fill the mug", "pour it over", "pour the water"],
    "drink": ["drink", "sip it", "enjoy 🍵 the café tea", "drink it"],
}


def campaign_of(task="steps", scenarios=("making tea",), name="pilot", **settings):
    campaign = create_campaign(name, task, scenarios, **settings)
    open_campaign(campaign)
    return campaign


def aligned_tea():
    """Four sequences of four steps, with a script in which only "sip it" is in doubt."""
    rows = [
        (event, str(sequence), position, text)
        for position, (event, texts) in enumerate(WORDINGS.items(), 1)
        for sequence, text in enumerate(texts, 1)
    ]
    lines = (f"making tea,{sequence},{position},{text}\n" for _, sequence, position, text in rows)
    store("scenario,sequence,position,text\n" + "".join(lines))
    events = [
        Event(
            event,
            event,
            tuple(
                Description(*row[1:], 0.3 if row[3] == "sip it" else 0.95)
                for row in rows
                if row[0] == event
            ),
        )
        for event in WORDINGS
    ]
    scenario = Scenario.objects.get(name="making tea")
    store_version(scenario, assemble("making tea", events, ()))
    return scenario


def choice_campaign(task="pair", **settings):
    aligned_tea()
    plain = {"quota": 3, "tasks_each": 2, "items_each": 2, "attention_checks": 0}
    return campaign_of(task, **plain | {"known_answers": 0} | settings)


def outcomes(campaign):
    return [one.outcome for one in with_outcomes(campaign, judge(campaign).items)]


def expire_holds():
    held = Assignment.objects.filter(held_until__isnull=False)
    held.update(held_until=timezone.now() - timedelta(seconds=1))


class Person:
    def __init__(self, campaign, name="ann", **query):
        self.client = Client(enforce_csrf_checks=True)
        ids = {"PROLIFIC_PID": name, "STUDY_ID": "study", "SESSION_ID": f"session-{name}"}
        query = (ids if name else {}) | query
        self.link = f"{urlsplit(campaign.link).path}?{urlencode(query)}"
        self.open(self.link)

    def open(self, url):
        return self._show(url, self.client.get(url))

    def post(self, url, fields):
        return self._show(url, self.client.post(url, fields))

    def _show(self, url, response):
        if response.status_code == 302:
            return self.open(urljoin(url, response.url))
        self.url, self.response, self.page = url, response, html.fromstring(response.text)
        return self

    def fields(self, **values):
        hidden = self.page.xpath("//input[@type='hidden']")
        return {field.name: field.value or "" for field in hidden} | values

    def send(self, **values):
        return self.post(self.url, self.fields(**values))

    def start(self):
        assert self.at == "consent"
        return self.send()

    def finish(self, steps=STEPS):
        return self.start().send(step=steps)

    def choose(self, value=None, **more):
        return self.send(choice=value or self.values("choice")[0], **more)

    def values(self, name):
        return [value for value in self.page.xpath(f"//input[@name='{name}']/@value") if value]

    @property
    def at(self):
        """Which page this is: consent, task, finished, full and so on."""
        return self.page.xpath("//main/section/@id | //main/form/@id")[0]

    @property
    def text(self):
        return self.page.text_content()

    @property
    def code(self):
        return self.page.xpath("string(//*[@id='completion-code'])")

    @property
    def return_link(self):
        return self.page.xpath("string(//*[@id='return-link']/@href)")
