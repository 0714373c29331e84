"""No page and no API call makes more queries in a larger project."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from acquisition.models import Scenario
from acquisition.services.campaigns.setup import create_campaign, open_campaign, save_campaign
from acquisition.services.sequences import load_sequences
from alignment.services.alignments import request_alignment
from benchmarks.everything import study
from benchmarks.everything.stages import visit_paid_study, visit_plan
from prediction.services.predictors import request_training
from scriptloom.services.releases import request_release
from tests.stories.tales import INSCRIPT
from tests.support.data import SAMPLE, parse, run_jobs, store
from textmapping.services.mappings import request_mapping

TEA = "making tea"


def add_scenario(name, sequences, stories):
    (tea,) = parse(SAMPLE.read_bytes(), scenario=TEA).scenarios
    rows = [
        {"sequence": one.id, "position": step.position, "text": step.text}
        for one in tea.sequences[:sequences]
        for step in one.steps
    ]
    store("\n".join(map(json.dumps, rows)), "steps.jsonl", scenario=name)
    told = map(json.loads, SAMPLE.with_name("stories.jsonl").read_text().splitlines())
    texts = [story["text"] for story in told if story["scenario"] == TEA][:stories]
    lines = (json.dumps({"id": f"{name} {n}", "text": text}) for n, text in enumerate(texts))
    store("\n".join(lines), "stories.jsonl", scenario=name)
    for number in range(stories):
        store(INSCRIPT, f"{name} labelled {number}.xml", scenario=name)
    scenario = Scenario.objects.get(name=name)
    a, b, *_ = load_sequences(scenario)
    header = "contributor,sequence,position,other_sequence,other_position,after_position\n"
    store(f"{header}ann,{a.id},1,{b.id},1,\n", "links.csv", scenario=name)
    return scenario


def counts_after_adding(names, sequences, stories, crowd):
    focus, *_ = scenarios = [add_scenario(name, sequences, stories) for name in names]
    study.collect_writing(focus, scenarios, crowd)
    for scenario in scenarios:
        request_alignment(scenario)
    run_jobs()
    study.ask_a_model(focus)
    study.review_script(focus, crowd)
    for scenario in scenarios:
        request_mapping(scenario)
    run_jobs()
    study.review_stories(focus, scenarios, crowd)
    study.add_draft(focus)
    study.settle()
    request_release(str(crowd), [focus])
    for model in ("default", "typed_chains"):
        request_training(model, ["mapped"])
    run_jobs()
    visitor, requests = visit_plan(focus, b"")
    return {one.name: visitor.visit(one).queries for one in requests if one.method == "GET"}


@pytest.mark.english
@pytest.mark.django_db(transaction=True)
@pytest.mark.once
def test_query_counts_dont_grow_with_the_data():
    small = counts_after_adding([TEA], sequences=4, stories=1, crowd=2)
    large = counts_after_adding(["tea a", "tea b", "tea c"], sequences=12, stories=3, crowd=20)
    grown = {name: (small[name], count) for name, count in large.items() if count > small[name]}
    assert not grown


@pytest.mark.django_db(transaction=True)
def test_a_studys_pages_take_as_many_queries_for_more_people():
    tea = add_scenario(TEA, sequences=4, stories=1)
    small, large = (
        {request.name: outcome.queries for request, outcome in visit_paid_study(tea, crowd)}
        for crowd in (6, 20)
    )
    grown = {name: (small[name], count) for name, count in large.items() if count > small[name]}
    assert not grown


@pytest.mark.django_db
def test_saving_an_open_campaign_takes_as_many_queries_for_more_scenarios():
    counts = []
    for size in (2, 12):
        names = [f"errand {size} {number}" for number in range(size)]
        open_campaign(campaign := create_campaign(names[0], "steps", names))
        with CaptureQueriesContext(connection) as queries:
            save_campaign(campaign, names, quota=7)
        assert campaign.items.count() == size
        counts.append(len(queries))
    assert counts[0] == counts[1]
