import pytest

from acquisition.models import Scenario, Story
from acquisition.services.campaigns.setup import create_campaign
from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from alignment.script.structure import Script
from alignment.services import versions
from alignment.services.decisions import undo
from loomcore.models import Job
from tests.review.small import small_script
from tests.stories.tales import TEA_STORIES, store_stories
from tests.support.data import collect
from textmapping.models import Correction, Mapping, Paraphrase
from textmapping.services.mappings import MAP
from textmapping.services.overview import progress_by_scenario
from textmapping.services.scripts import accepted_paraphrases, load_types


def take_requests():
    jobs = Job.objects.filter(kind=MAP)
    arguments = list(jobs.values_list("arguments", flat=True))
    jobs.delete()
    return arguments


def test_stories_that_came_first_are_mapped_once_there_are_events(db):
    store_stories(TEA_STORIES)
    scenario = Scenario.objects.get()
    versions.store_version(scenario, Script(scenario.name, (), (), ()))
    assert take_requests() == []
    versions.store_version(scenario, small_script())
    assert take_requests() == [{}]


def test_stories_follow_approving_withdrawing_and_restoring(tea, story, reviewer):
    version = versions.approve(tea, reviewer, seen=None)
    assert take_requests() == [{}]
    versions.withdraw_approval(tea, reviewer)
    assert take_requests() == [{}]
    versions.restore_version(version, reviewer, seen=None)
    assert take_requests() == [{}]


def test_stories_are_behind_only_while_mapping_would_use_another_version(
    tea, story, reviewer, edit
):
    def is_stale():
        return progress_by_scenario()[0].is_stale

    edit("merge", events=["e1", "e2"])
    assert is_stale()
    undo(tea, reviewer)
    assert not is_stale()
    versions.approve(tea, reviewer, seen=None)
    edit("merge", events=["e1", "e2"])
    versions.store_version(tea, small_script())
    assert not is_stale()
    versions.withdraw_approval(tea, reviewer)
    assert is_stale()


@pytest.mark.parametrize("left_out", ["sequences", "stories"])
def test_leaving_out_maps_again_even_to_an_approved_version(tea, story, reviewer, left_out):
    versions.approve(tea, reviewer, seen=None)
    set_included(getattr(tea, left_out).filter(key__in=["1", story.key]), False)
    assert take_requests() == [{"again": True}]


def test_an_accepted_paraphrase_outlives_leaving_out_a_story_that_had_it(tea, story):
    Paraphrase.objects.create(scenario=tea, story=story, wording="feed cat", event="e3")
    set_included(Story.objects.all(), False)
    assert accepted_paraphrases(tea, load_types(tea.versions.get())) == {"feed cat": "e3"}


def test_erasure_takes_words_that_nobody_else_used_out_of_what_quotes_patterns(tea, story):
    contributor = collect(["Mixed the water", "Boil it in samovars"])
    pairs = {"verb": ["heat", "boil"], "9": ["pot", "samovar"], "20": [None, "tea bag"]}
    said = [
        {"says": "compared", "span": [2, 8], "type": "e2", "pattern": pattern, "words": words}
        for pattern, words in (("not mix off", None), ("boil", pairs))
    ]
    line = Correction.objects.create(
        number=1, kind="edit", story=story, scenario=tea, statements=said
    )
    Mapping.objects.update(crowd=said)
    items = create_campaign("words", "entailment", [tea.name]).items
    for row in said:
        items.create(scenario=tea, key=row["pattern"][0], content=row)
    erase(contributor)

    line.refresh_from_db()
    contents = items.order_by("id").values_list("content", flat=True)
    for rows in (line.statements, Mapping.objects.get().crowd, contents):
        assert [row["pattern"] for row in rows] == [None, "boil"]
        assert rows[1]["words"] == pairs | {"9": ["pot", ""]}
