"""Small model-written inputs, and short ways to get them into the test database."""

import re
from pathlib import Path

import scriptloom
from acquisition.formats.reading import ReadOptions, parse_corpus
from loomcore.files.sources import Source

SAMPLE = Path(scriptloom.__file__).parent / "sample" / "steps.csv"

TEA = """\
scenario,sequence,position,text
making tea,1,1,Boil the water
making tea,1,2,Put a tea bag in a mug
making tea,1,3,"Pour the water, slowly"
making tea,1,4,Drink it at the café
making tea,2,1,boil water
making tea,2,2,put the tea bag in the mug
making tea,2,3,pour water
making tea,2,5,drink it
"""


def source(content, name="steps.csv"):
    return Source(name, content.encode() if isinstance(content, str) else content)


def parse(content, name="steps.csv", **reading):
    return parse_corpus([source(content, name)], ReadOptions(**reading))


def store(content=TEA, name="steps.csv", **reading):
    from acquisition.services.imports.files import import_sources

    return import_sources([source(content, name)], ReadOptions(**reading))


def store_sample(name="making tea"):
    """One scenario of the bundled sample: 30 sequences."""
    from acquisition.models import Scenario

    store(SAMPLE.read_bytes(), scenario=name)
    return Scenario.objects.get(name=name)


def run_jobs():
    """Run every waiting job here and now, delayed ones too. It needs `transactional_db`."""
    from django.utils import timezone

    from loomcore.jobs.attempts import run_job
    from loomcore.models import Job

    while job := Job.objects.filter(state="queued").order_by("id").first():
        Job.objects.filter(pk=job.pk).update(due_at=timezone.now())
        assert run_job(job.pk)


def collect(steps, scenario="making tea", person="PROLIFIC1"):
    """One contributor's answer to an open campaign, given through its pages."""
    from django.test import Client

    from acquisition.models import Campaign, Contributor
    from acquisition.services.campaigns.setup import create_campaign, open_campaign

    if not (campaign := Campaign.objects.filter(name=scenario).first()):
        campaign = create_campaign(scenario, "steps", [scenario], min_steps=2, platform="prolific")
        open_campaign(campaign)
    client, link = Client(), f"/c/{campaign.token}/"
    consent = client.get(link, {"PROLIFIC_PID": person, "STUDY_ID": "s", "SESSION_ID": person})
    ticket = re.search(r'name="ticket" value="(.*?)"', consent.text)[1]
    finish = client.post(client.post(link, {"ticket": ticket}).url, {"step": steps}, follow=True)
    assert "completion-code" in finish.text
    return Contributor.objects.get(platform_id=person)


def person_with(role):
    from django.contrib.auth.models import User

    from loomcore.services.roles import Role, set_role

    user = User.objects.create_user(role)
    set_role(user, Role(role))
    return user


def erase_by_id(name):
    from acquisition.services.erasure.people import erase
    from acquisition.services.erasure.traces import find_by_id

    return erase(*find_by_id(name).certain)
