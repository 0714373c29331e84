"""A chat model's labels in a project: under people's, named in exports, and removable."""

import csv
import json

import pytest
from django.urls import reverse
from playwright.sync_api import expect
from typer import Exit

from acquisition.models import Story
from acquisition.services.inclusion import set_included
from acquisition.services.scenarios import ensure_scenario
from alignment.script.assembly import assemble
from alignment.script.structure import Event
from alignment.services.versions import release_version, store_version
from loomcore.chat.asking import RepliesNeeded
from loomcore.chat.endpoint import Endpoint
from loomcore.files.sources import Source
from loomcore.messages.refusal import Refusal
from loomcore.models import ChatRun, Exchange, Job
from loomcore.services.chat_callers import complete
from loomcore.services.chat_runs import SEND, request_step, set_handed_out
from prediction.services.sources import load_training_data
from scriptloom.cli import stories as command
from scriptloom.cli.stories import _ask_model
from tests.review.small import small_script
from tests.stories.replies import answer_with, marked
from tests.stories.tales import EVENTS, TEXT, event, labels, put_mapping, span, store_stories
from tests.stories.test_mapping_jobs import entailment, map_stories
from tests.stories.test_outdated_labels import realign
from tests.support.chat import answer_files
from tests.support.data import erase_by_id, run_jobs, store
from textmapping.corrections import lessons
from textmapping.formats.inscript import InScriptFile
from textmapping.models import Mapping
from textmapping.services import exports, mappings
from textmapping.services.corrections import correct, undo
from textmapping.services.model_labels import (
    NothingToAsk,
    count_by_model,
    remove_labels,
    start_labelling,
)
from textmapping.services.passes import open_pass
from textmapping.services.placements import move_story
from textmapping.services.stories import load_story

TALE = "I fetched a mug. I tipped the liquid into it. I drank the tea."


def put_label(story, words="boiled", type="e2"):
    row = {"span": span(words), "type": type, "kind": "script", "is_sure": True}
    Mapping.objects.filter(story=story).update(model_labels=[row | {"model": "big", "version": 1}])


def models(story):
    mapped = load_story(story.pk).mapped
    return {mapped.text_of(one): one.model for one in mapped.events if one.model}


def asked(scenario):
    mentions = start_labelling(scenario).arguments["mentions"]
    ChatRun.objects.all().delete()
    return [TEXT[slice(*one)] for spans in mentions.values() for one in spans]


def ask(scenario):
    return complete(lambda: start_labelling(scenario))


def test_people_overrule_the_model_and_a_pass_never_sees_it(story, fix, reviewer):
    put_label(story)
    assert (labels(story)["boiled"], models(story)) == ("e2", {"boiled": "big"})
    assert not any(one.model for one in open_pass(story, reviewer).mapped.events)
    fix("retype", "boiled", type="e3")
    assert (labels(story)["boiled"], models(story)) == ("e3!", {})
    undo(story, reviewer)
    assert models(story) == {"boiled": "big"}


def test_what_people_or_a_model_have_settled_is_not_asked_and_the_third_holds(tea, story, fix):
    assert asked(tea) == ["boiled"]
    fix("remove", "boiled")
    assert asked(tea) == ["drank"]
    put_label(story, "drank")
    with pytest.raises(NothingToAsk):
        start_labelling(tea)


def test_a_run_that_was_only_opened_follows_peoples_labels(tea, story, fix, endpoint, admin_client):
    opened = start_labelling(tea)
    assert start_labelling(tea) == opened
    fix("remove", "boiled")
    set_handed_out(opened, True)
    assert start_labelling(tea) == opened
    sent = admin_client.post(reverse("chat-send", args=[opened.pk]), {"to": Endpoint.required()})
    assert sent.url == reverse("chat-run", args=[ChatRun.objects.get().pk])
    assert not Job.objects.filter(kind=SEND).exists()
    assert asked(tea) == ["drank"]


def test_a_models_name_survives_inscripts_format(tea, story, tmp_path):
    put_label(story)
    xml = next(exports.inscript([tea], tmp_path)).read_text()
    Story.objects.all().delete()
    store(xml, "tale.xml")
    assert models(Story.objects.get()) == {"boiled": "big"}
    assert count_by_model(Story.objects.all()) == {"big": (1, 0)}


def test_predictors_get_the_mappers_labels(story):
    put_label(story)
    (learned,) = load_training_data(["mapped"]).stories
    assert learned.events == EVENTS


def test_the_command_changes_nothing_without_an_endpoint(story, monkeypatch):
    monkeypatch.delenv("SCRIPTLOOM_LLM_URL", raising=False)
    put_label(story)
    with pytest.raises(Refusal, match="SCRIPTLOOM_LLM_URL"):
        command.map_stories(llm=True, remove_model_labels=True)
    assert models(story) == {"boiled": "big"}


def test_an_excluded_story_is_not_asked_about(tea, story):
    (other,) = store_stories({"other": f"{TEXT} Bye."})
    put_mapping(other)
    set_included(Story.objects.filter(pk=story.pk), False)
    assert list(start_labelling(tea).arguments["mentions"]) == [str(other.pk)]


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_the_story_page_names_the_model_until_a_person_accepts(story, owner_page, live_server):
    put_label(story)
    owner_page.goto(f"{live_server.url}/admin/stories/{story.pk}/")
    owner_page.locator("#story .by-model").click()
    expect(owner_page.locator("#inspector")).to_contain_text("Labelled by big, and not confirmed")
    owner_page.keyboard.press("Enter")
    expect(owner_page.locator("#story .by-model")).to_have_count(0)
    assert labels(story)["boiled"] == "e2!"


def test_a_label_follows_a_merge_and_rests_while_its_event_says_something_else(tea, story, edit):
    put_label(story)
    realign(tea, "e2", "wait for the water to boil", without=["Boil the water"])
    assert (labels(put_mapping(story))["boiled"], models(story)) == ("e1", {})
    store_version(tea, small_script())
    (merged,) = {"e2", "e3"} & {one.id for one in edit("merge", events=["e3", "e2"]).events}
    put_label(story, type=({"e2", "e3"} - {merged}).pop())
    assert (labels(put_mapping(story))["boiled"], models(story)) == (merged, {"boiled": "big"})


def test_a_label_rests_where_the_mapper_finds_an_event_that_was_not_offered(tea, story):
    put_label(story)
    script = small_script()
    events = [*script.events, Event("e6", "sing", script.unassigned)]
    store_version(tea, assemble(tea.name, events, []))
    assert models(put_mapping(story)) == {"boiled": "big"}
    put_mapping(story, (EVENTS[0], event("boiled", "e6")))
    assert (labels(story)["boiled"], models(story)) == ("e6", {})


def test_only_owners_ask_and_remove(tea, story, reviewer, client, admin_client):
    put_label(story)
    client.force_login(reviewer)
    listed = reverse("admin:acquisition_story_changelist")
    assert "Ask a model" not in client.get(listed).text
    for name in ("label-mentions", "remove-model-labels"):
        assert client.post(reverse(name, args=[tea.pk])).status_code == 403
    assert "I filled the kettle" in admin_client.get(listed, {"state": "model"}).text
    asking = reverse("label-mentions", args=[tea.pk])
    assert "no doubtful mention left" in admin_client.post(asking, follow=True).text
    admin_client.post(reverse("remove-model-labels", args=[tea.pk]))
    assert (labels(story)["boiled"], models(story)) == ("e1", {})
    assert admin_client.post(asking).url == reverse("chat-run", args=[ChatRun.objects.get().pk])


@pytest.mark.english
@pytest.mark.django_db(transaction=True)
class TestWithTheMapper:
    @pytest.fixture
    def tale(self, tea, endpoint):
        """Only "tipped" is doubtful, and the model takes it for pouring."""
        (story,) = store_stories({"tale": TALE})
        map_stories(tea)
        mentions = Mapping.objects.get().mentions
        for row in mentions["events"]:
            row[4] = 0.2 if TALE[row[0] : row[1]] == "tipped" else 1
        Mapping.objects.update(mentions=mentions)
        endpoint.answer = answer_with("E4")
        return story

    def test_exports_name_the_model_and_nothing_learns_from_it(
        self, tea, tale, tmp_path, monkeypatch
    ):
        assert ask(tea) == "1 mention in 1 story labelled by stand-in"
        monkeypatch.setitem(lessons.MIN_CONFIRMED, "events", 1)
        assert map_stories(tea) == "Mapped 1 story to version 1"
        assert count_by_model(Story.objects.all()) == {"stand-in": (1, 1)}
        writers = exports.inscript, exports.conllu, exports.mentions, exports.entailment
        xml, conllu, lines, table = (next(write([tea], tmp_path)) for write in writers)
        mention = json.loads(lines.read_text())["events"][1]
        assert (mention["type"], mention["confirmed"]) == ("e4", False)
        assert mention["model"] == mention["entailment"]["model"] == "stand-in"
        assert mention["entailment"]["clause"] == "non_entailment"
        file = InScriptFile.read(Source("tale.xml", xml.read_bytes()))
        assert [one.model for one in file.mentions().events] == [None, "stand-in", None]
        assert not file.has_labels
        (line,) = (one for one in conllu.read_text().splitlines() if "EventModel=stand-in" in one)
        assert "\ttipped\t" in line
        assert "EntailmentModel=stand-in" in line
        (row,) = (x for x in csv.DictReader(table.read_text().splitlines()) if x["word"] == "tip")
        assert row["event_model"] == row["word_model"] == "stand-in"

    def test_a_relabelled_word_keeps_the_labels_that_its_author_saw(self, tea, tale, reviewer):
        def words():
            pairs = entailment(tale, "tipped")["words"]
            return [(x["label"], x["confirmed"], x["model"]) for x in pairs[:2]]

        ask(tea)
        edit = {"action": "word", "span": span("tipped", TALE), "index": 0, "label": "hyponymy"}
        correct(tale, reviewer, edit)
        assert words() == [("hyponymy", True, None), ("no_match", False, "stand-in")]
        remove_labels(tea)
        run_jobs()
        assert words() == [("hyponymy", True, None), ("no_match", False, "stand-in")]
        assert models(tale) == {}

    def test_a_correction_between_the_rounds_changes_no_prompt_and_stays(
        self, tea, tale, reviewer, tmp_path
    ):
        for round in range(2):
            with pytest.raises(Exit):
                _ask_model([tea], tmp_path, "big")
            assert len(answer_files(tmp_path, answer_with("E4"))) == 1
            edit = {"action": "retype", "span": span("tipped", TALE), "type": f"e{round + 1}"}
            correct(tale, reviewer, edit)
        _ask_model([tea], tmp_path, "big")
        assert (labels(tale)["tipped"], models(tale)) == ("e2!", {})

    def test_labels_that_arrive_while_mapping_runs_are_kept(self, tea, tale, monkeypatch):
        run, derive = mappings.MappingRun(release_version(tea), lambda *_: None), mappings.derive

        def derive_and_ask(*arguments):
            monkeypatch.setattr(mappings, "derive", derive)
            derive(*arguments)
            ask(tea)

        monkeypatch.setattr(mappings, "derive", derive_and_ask)
        run.run(again=True)
        assert models(tale) == {"tipped": "stand-in"}

    def test_an_accepted_paraphrase_overrules_the_model(self, tea, tale):
        ask(tea)
        tea.paraphrases.create(story=tale, wording="tip liquid", event="e1")
        map_stories(tea)
        assert (labels(tale)["tipped"], models(tale)) == ("e1", {})

    def test_so_does_one_that_is_accepted_while_the_run_is_open(self, tea, tale):
        set_handed_out(run := start_labelling(tea), True)
        tea.paraphrases.create(story=tale, wording="tip liquid", event="e1")
        map_stories(tea)
        request_step(run, Endpoint.required())
        run_jobs()
        assert Mapping.objects.get().model_labels
        assert (labels(tale)["tipped"], models(tale)) == ("e1", {})

    def test_an_owner_finds_a_finished_run_and_asks_anew(self, tea, tale, endpoint, admin_client):
        ask(tea)
        address = reverse("chat-run", args=[ChatRun.objects.get().pk])
        page = admin_client.get(reverse("admin:acquisition_story_changelist")).text
        assert f"{address}?record" in page
        assert admin_client.post(f"{address}anew/").url != address
        assert models(tale) == {}
        endpoint.answer = answer_with("E1")
        ask(tea)
        assert (labels(tale)["tipped"], models(tale)) == ("e1", {"tipped": "stand-in"})

    def test_excluding_a_story_drops_the_waiting_prompt(self, tea, tale, tmp_path):
        with pytest.raises(RepliesNeeded):
            complete(lambda: start_labelling(tea), tmp_path)
        assert list(marked(Exchange.objects.get().prompt).values()) == ["tipped"]
        set_included(Story.objects.all(), False)
        assert not ChatRun.objects.exists()
        assert not Exchange.objects.exists()

    def test_a_moved_story_leaves_no_prompt_behind(self, tea, tale):
        ask(tea)
        revision = Exchange.objects.create(use="revision", topic=tea.chat_topic, reply="{}")
        move_story(tale, ensure_scenario("making coffee"))
        assert Exchange.objects.get() == revision
        assert Mapping.objects.get().model_labels == []

    def test_erasure_reaches_the_words_that_labels_quote(self, tea, tale):
        def quoted():
            (row,) = Mapping.objects.get().model_labels
            return row["words"]["verb"]

        ask(tea)
        assert quoted() == ["tip", "pour"]
        for sequence in "1234":
            erase_by_id(sequence)
        assert quoted() == ["tip", ""]
        assert not Exchange.objects.exists()
