"""The project's prompts and replies: who reaches them, and what takes them away."""

import zipfile
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.conf import settings
from django.db import connection
from django.db.models import Q

from acquisition.models import Assignment, Sequence
from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import review_answers, set_included
from acquisition.services.scenarios import delete_scenario
from loomcore.chat.asking import RepliesNeeded, UnusableReply
from loomcore.chat.endpoint import Endpoint
from loomcore.jobs.attempts import run_job
from loomcore.messages.refusal import Refusal
from loomcore.models import ChatRun, Exchange, Job
from loomcore.services.chat_callers import complete
from loomcore.services.chat_runs import CUT_OFF, SEND, drop_runs, forget_topic, request_step
from loomcore.storage.copies import copies_out_of_reach
from scriptloom.services.backups.save import back_up
from tests.chat import words
from tests.chat.words import last_word, meanwhile, said, start
from tests.support.chat import KEY, answer_files
from tests.support.data import collect, run_jobs

NAME = "Zebedee"


@pytest.fixture
def finish(tea):
    return lambda *folder, **options: complete(lambda: start(tea), *folder, **options)


@pytest.fixture
def backup(tmp_path_factory):
    """Everything that the database holds, as text."""

    def text():
        back_up(path := tmp_path_factory.mktemp("backup") / "backup.zip")
        with zipfile.ZipFile(path) as archive:
            return "".join(archive.read(name).decode() for name in archive.namelist())

    return text


def test_each_model_is_paid_once_and_backups_hold_its_replies_but_no_key(
    finish, endpoint, monkeypatch, backup
):
    endpoint.faults = [None, 400]
    with pytest.raises(Refusal, match='the prompt "Pick a letter"'):
        finish()
    assert finish() == finish() == "stand-in picked t"
    assert len(endpoint.requests) == 3
    monkeypatch.setenv("SCRIPTLOOM_LLM_MODEL", "other")
    assert finish() == "other picked t"
    assert len(endpoint.requests) == 5
    assert "Pick a letter." in (saved := backup()) and KEY not in saved
    files = (path for path in settings.HOME.rglob("*") if path.is_file())
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_a_run_that_the_endpoint_began_goes_on_by_hand(finish, endpoint, tmp_path):
    endpoint.faults = [None, said("", "length")]
    with pytest.raises(Refusal, match="cut off"):
        finish()
    with pytest.raises(RepliesNeeded):
        finish(tmp_path)
    (tmp_path / "01.reply.txt").write_text("No.")
    for _ in range(2):
        with pytest.raises(UnusableReply, match=r"01\.reply\.txt can't be used"):
            finish(tmp_path)
    (tmp_path / "01.reply.txt").unlink()
    assert len(answer_files(tmp_path, last_word)) == 1
    assert finish(tmp_path) == "an unnamed chat model and stand-in picked t"
    assert f"Prompts: {tmp_path}" in copies_out_of_reach()


def test_a_run_by_hand_goes_on_at_the_endpoint(finish, endpoint, tmp_path):
    for _ in range(2):
        answer_files(tmp_path, last_word)
        with pytest.raises(RepliesNeeded):
            finish(tmp_path, model="Big")
    assert not endpoint.requests
    assert finish() == "Big and stand-in picked t"
    assert len(endpoint.requests) == 1


def test_a_folders_replies_are_never_credited_to_another_model(finish, tmp_path):
    for _ in range(2):
        with pytest.raises(RepliesNeeded):
            finish(tmp_path, model="Big")
        answer_files(tmp_path, last_word)
    assert finish(tmp_path) == "Big picked t"
    with pytest.raises(RepliesNeeded, match=r"03\.prompt\.txt"):
        finish(tmp_path, model="Small")


@pytest.mark.parametrize("change", [{"URL": ""}, {"MODEL": "other"}])
def test_a_worker_with_other_settings_sends_nothing(tea, endpoint, monkeypatch, change):
    request_step(start(tea), Endpoint.required())
    for name, value in change.items():
        monkeypatch.setenv(f"SCRIPTLOOM_LLM_{name}", value)
    run_jobs()
    assert "Nothing was sent" in Job.objects.get(kind=SEND).message
    assert not endpoint.requests


def test_erasure_reaches_prompts_and_replies(finish, endpoint, backup):
    person = collect(["boil water", f"call {NAME}"])
    finish()
    assert NAME in Exchange.objects.first().reply
    erase(person)
    assert NAME not in backup()
    assert not Exchange.objects.exists()


@pytest.mark.parametrize(
    "fault", [None, 503, said("No."), (400, {"error": {"message": f"Who is {NAME}?"}})]
)
def test_after_an_erasure_in_flight_nothing_is_stored_or_sent(finish, endpoint, backup, fault):
    person = collect(["boil water", f"call {NAME}"])
    endpoint.faults = [meanwhile(lambda: erase(person), fault)]
    with pytest.raises(Refusal, match=r"has ended|cancelled"):
        finish()
    assert len(endpoint.requests) == 1
    assert NAME not in backup()


def test_erasing_and_storing_a_result_dont_lock_each_other(tea, finish, monkeypatch, tmp_path):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")

    def store():
        erasures.append(pool.submit(meanwhile(lambda: forget_topic(tea.chat_topic))))
        wait(erasures, timeout=0.5)
        return "Stored"

    erasures = []
    monkeypatch.setattr(words, "work", lambda *_: store)
    with ThreadPoolExecutor() as pool, pytest.raises(Refusal, match="has ended"):
        finish(tmp_path)
    assert erasures[0].exception() is None and not ChatRun.objects.exists()


def test_an_excluded_answer_is_neither_offered_nor_sent_again(tea, finish, endpoint):
    second = Sequence.objects.filter(key="2")
    endpoint.faults = [meanwhile(lambda: set_included(second, False), said("No."))]
    with pytest.raises(Refusal, match=r"has ended|cancelled"):
        finish()
    assert not Exchange.objects.exists()
    finish()
    assert ["pour water" in prompt for prompt in endpoint.prompts] == [True, False, False]


def test_deleting_a_scenario_takes_its_prompts(tea, finish, endpoint):
    finish()
    delete_scenario(tea)
    assert not Exchange.objects.exists() and not ChatRun.objects.exists()


def test_a_discarded_run_leaves_its_usable_replies(finish, endpoint):
    endpoint.faults = [None, 400]
    with pytest.raises(Refusal):
        finish()
    drop_runs(Q())
    assert Exchange.objects.get().is_answered
    finish()
    assert len(endpoint.requests) == 3


def test_a_job_that_was_cut_off_sends_nothing(tea, endpoint):
    request_step(start(tea), Endpoint.required())
    Job.objects.filter(kind=SEND).update(state=Job.State.RUNNING, attempt=1)
    run_job(Job.objects.get(kind=SEND).pk)
    assert Job.objects.get(kind=SEND).message == CUT_OFF
    assert not endpoint.requests


def test_an_unnamed_reply_takes_a_name_only_within_its_own_run(tea, finish, tmp_path):
    def reply(folder, **options):
        with pytest.raises(RepliesNeeded):
            finish(tmp_path / folder, **options)
        answer_files(tmp_path / folder, last_word)

    reply("first")
    reply("first")
    drop_runs(Q())
    reply("second")
    assert finish(tmp_path / "second", model="Big") == "Big and an unnamed chat model picked t"
    reply("third", model="Small")
    reply("third")
    assert finish(tmp_path / "third") == "Small picked t"
    assert [one.model for one in Exchange.objects.all()] == ["", "Big", "Small", "Small"]


def test_a_reply_that_comes_after_its_run_was_dropped_is_kept(finish, endpoint):
    endpoint.faults = [meanwhile(lambda: drop_runs(Q()))]
    with pytest.raises(Refusal, match=r"has ended|cancelled"):
        finish()
    assert Exchange.objects.get().prompt == endpoint.prompts[0]
    finish()
    assert len(endpoint.requests) == 2


def test_only_excluding_ends_a_run(tea):
    collect(["boil water", "stir"])
    for change, rows in (set_included, Sequence.objects), (review_answers, Assignment.objects):
        start(tea)
        change(rows.all(), False)
        assert not ChatRun.objects.exists()
        start(tea)
        assert change(rows.all(), True) and ChatRun.objects.exists()


@pytest.mark.slow
@pytest.mark.once
def test_no_job_that_would_send_survives_a_restore(tea, endpoint, new_project, tmp_path):
    request_step(start(tea), Endpoint.required())
    back_up(tmp_path / "before.zip")
    (other := new_project()).run("restore", tmp_path / "before.zip")
    other.run("backup", tmp_path / "after.zip")
    with zipfile.ZipFile(tmp_path / "after.zip") as archive:
        assert CUT_OFF in archive.read("tables/loomcore.job.jsonl").decode()
