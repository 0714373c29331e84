"""Drafts from a chat model, whose replies here are the bundled model-written sample."""

import json
import subprocess
import sys
from itertools import product

import pytest
from typer.testing import CliRunner

from acquisition.models import Sequence
from acquisition.services.erasure.people import erase
from loomcore.chat.asking import Chat
from loomcore.messages.refusal import Refusal
from loomcore.models import ChatRun
from loomcore.services.chat_callers import complete
from prediction.generator.chat_samples import sample_prompts
from prediction.models import StoredDraft
from prediction.predictors import extra
from prediction.services.chat_drafts import start_drafting
from prediction.services.drafts import include_draft, models_behind
from scriptloom.cli import app
from scriptloom.library.drafts import compare_scripts, draft
from scriptloom.library.scripts import induce
from scriptloom.services.access import issue_token
from tests.support.chat import answer_files, data_of, reply_to
from tests.support.data import collect, parse, run_jobs

TEA = "making tea"
WITHOUT_TORCH = """
import sys
from scriptloom.cli import main
try:
    main()
finally:
    assert not {"torch", "transformers", "openai", "django.db"} & set(sys.modules)
"""


@pytest.fixture
def answer(examples):
    written = [[*steps, "call Zebedee"] for steps in examples[TEA]]
    return lambda prompt: reply_to(prompt, sequences=written)


@pytest.fixture
def endpoint(endpoint, answer):
    endpoint.answer = answer
    return endpoint


@pytest.mark.slow
@pytest.mark.once
def test_a_draft_by_hand_needs_no_pytorch_and_its_files_name_the_model(tmp_path, answer):
    hand, out = tmp_path / "hand", tmp_path / "out"
    arguments = ["generate", TEA, "--by-hand", str(hand), "--out", str(out), "--replied-by", "Big"]
    assert CliRunner().invoke(app, arguments).exit_code == 3
    assert not out.exists()
    (prompt,) = answer_files(hand, answer)
    assert data_of(prompt) == f"The activity: {TEA}"

    command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
    assert "30 samples by Big" in subprocess.check_output(command, text=True)
    script = json.loads((out / "making-tea-draft.json").read_text())
    assert script["provenance"]["origin"] == "model-written"
    assert script["provenance"]["language_model"] == "Big"
    assert any("kettle" in event["label"] for event in script["events"])
    table = (out / "making-tea-draft.csv").read_text()
    assert table.splitlines()[1].endswith(",Big")
    assert [one.id[:13] for one in parse(table).sequences] == ["model-written"] * 5


def test_only_another_seed_asks_again(endpoint, tmp_path):
    first, again, _ = (draft(TEA, Chat.in_folder(tmp_path), samples=10, seed=x) for x in (0, 0, 1))
    assert first == again and first.model == "stand-in"
    assert len(set(endpoint.prompts)) == len(endpoint.prompts) == 2


def test_a_larger_draft_starts_with_a_smaller_ones_prompt():
    small, large = ([one.text for one in sample_prompts(TEA, size, 0)] for size in (30, 100))
    assert small == large[:1] and len(set(large)) == 4


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ([["boil", "pour"]] * 10, "1 different sequence, and the prompt asks for 10"),
        ([["boil", " . "]], r"sequences\.0\.1: a step needs a word"),
        ([["boil", "x" * 201]], "at most 200 characters"),
        ([["boil"]], "at least 2"),
        ([["boil"] * 41], "at most 40"),
        (["boil, pour"], "valid list"),
        ([["boil", 2]], "valid string"),
    ],
)
def test_a_poor_reply_is_refused(sequences, message):
    (prompt,) = sample_prompts(TEA, 10, 0)
    with pytest.raises(Refusal, match=message):
        prompt.answer_in(reply_to(prompt.text, sequences=sequences))


def test_steps_lose_their_list_marks_and_a_miscount_does_no_harm():
    (prompt,) = sample_prompts(TEA, 10, 0)
    for count, kept in ((8, 8), (12, 10)):
        written = [["1. Boil\nwater.", f"- wait {n} minutes", "2 sugars"] for n in range(count)]
        read = prompt.answer_in(reply_to(prompt.text, sequences=written))
        assert (len(read), read[0]) == (kept, ("Boil water", "wait 0 minutes", "2 sugars"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--llm --model gpt2", "--model is for"),
        ("--by-hand x --system sif", "Leave out --system"),
        ("--replied-by Big", "Add --by-hand"),
        ("--llm --out x --samples 0", "from 10 to"),
        ("--llm --out x", "(?s)No chat model is set up.*--by-hand"),
    ],
)
def test_options_that_clash_are_refused(options, message):
    with pytest.raises(Refusal, match=message):
        app(["generate", TEA, *options.split()], standalone_mode=False)


def test_a_projects_chat_draft_outlives_an_erasure_and_keeps_its_credit(
    transactional_db, endpoint, client, admin_user
):
    complete(lambda: start_drafting(TEA, samples=10, count=2))
    erase(collect(["fill the kettle", "ask Zebedee"]))
    stored = StoredDraft.objects.get()
    token = {"Authorization": f"Bearer {issue_token(admin_user, 'test')}"}
    assert client.get(f"/api/drafts/{stored.pk}", headers=token).json()["chat_model"] == "stand-in"
    for _ in range(2):
        include_draft(stored)
    stored.delete()
    assert Sequence.objects.filter(origin="model", included=True).count() == 2
    assert models_behind(Sequence.objects.all()) == ["stand-in"]
    assert models_behind(Sequence.objects.exclude(origin="model")) == []


def test_other_settings_replace_a_run_that_waits(db):
    first = start_drafting(TEA)
    assert start_drafting(TEA) == first
    second = start_drafting("Making tea", seed=1)
    assert list(ChatRun.objects.all()) == [second]


@pytest.mark.browser
def test_an_owner_drafts_with_no_neural_extra(owner_page, live_server, answer, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    page = owner_page
    page.goto(f"{live_server.url}/admin/drafts/")
    page.get_by_label("Scenario", exact=True).fill(TEA)
    page.keyboard.press("Enter")
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    prompt = page.get_by_label("Write 30 sequences").input_value()
    page.get_by_label("Its reply").fill(answer(prompt))
    page.get_by_label("Which model replied?").fill("Big")
    page.get_by_role("button", name="Use the reply").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_text("30 samples from Big agree on").wait_for()

    page.get_by_role("button", name="Draft again").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    assert page.get_by_label("Write 30 sequences").input_value() != prompt
    page.goto(f"{live_server.url}/admin/drafts/")
    page.get_by_role("link", name="Go on with the chat model").wait_for()
    page.get_by_role("link", name=TEA).click()
    page.get_by_role("link", name="Prompts and replies").click()
    page.get_by_text("by Big").wait_for()


@pytest.mark.slow
@pytest.mark.once
def test_a_draft_in_another_language_is_compared_across_languages(tmp_path, endpoint):
    def drafted(name, *events):
        written = list(product(*events))
        endpoint.answer = lambda prompt: reply_to(prompt, sequences=written)
        return draft(name, Chat.in_folder(tmp_path), samples=len(written)).script

    german = drafted(
        "Tee kochen",
        ("das Wasser kochen", "Wasser zum Kochen bringen"),
        ("eine Tasse holen", "die Tasse holen"),
        ("den Tee trinken", "den heißen Tee trinken", "Tee trinken"),
    )
    assert (german.language, len(german.events)) == ("de", 3)
    english = [["boil the water", "get a cup", "drink the tea"]] * 3
    covered = compare_scripts(german, induce(english, scenario=TEA)).by_labels()["covered"]
    assert {"boil the water", "drink the tea"} <= set(covered)
