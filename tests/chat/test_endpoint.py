"""Asking an endpoint that fails in every way that we know of."""

import logging
import traceback
from dataclasses import replace

import pytest

from loomcore.chat.asking import Chat, UnusableReply
from loomcore.chat.endpoint import Endpoint
from loomcore.chat.folders import Folder
from loomcore.messages.refusal import Refusal
from scriptloom.operations.doctor import CHECKS
from tests.chat.words import last_word, pick, said
from tests.support.chat import KEY

TEA, CAKE = pick("make tea"), pick("bake cake")
GOOD = last_word(TEA.text)


@pytest.fixture
def ask(endpoint, tmp_path):
    return lambda *prompts: Chat.in_folder(tmp_path).ask(prompts or [TEA])


def test_a_run_resumes_and_pays_for_no_reply_twice(ask, endpoint):
    endpoint.faults = [None, 400]
    with pytest.raises(Refusal, match=r"02\.prompt\.txt.*error 400"):
        ask(TEA, CAKE)
    assert ask(TEA, CAKE) == ask(TEA, CAKE) == ["tea", "cake"]
    assert endpoint.prompts == [TEA.text, CAKE.text, CAKE.text]


def test_a_prompt_that_stands_twice_is_sent_once(ask, endpoint):
    assert ask(TEA, TEA) == ["tea", "tea"]
    assert len(endpoint.requests) == 1


def test_each_model_is_asked_once(ask, endpoint, monkeypatch):
    for model in ("first", "second", "first"):
        monkeypatch.setenv("SCRIPTLOOM_LLM_MODEL", model)
        ask()
    assert [body["model"] for _, body in endpoint.requests] == ["first", "second"]


def test_the_size_is_told_before_anything_is_sent(endpoint, tmp_path):
    told = []
    chat = Chat.in_folder(tmp_path, announce=lambda x: told.append((x, len(endpoint.requests))))
    chat.ask([TEA, CAKE], later=1000)
    ((line, sent),) = told
    assert "2 prompts to stand-in at 127.0.0.1" in line and "1,200 tokens" in line
    assert (sent, chat.model) == (0, "stand-in")


@pytest.mark.parametrize("faults", [[429, 503], ["drop"]])
def test_a_passing_fault_is_tried_again(ask, endpoint, faults):
    endpoint.faults = list(faults)
    assert ask() == ["tea"]
    assert len(endpoint.requests) == len(faults) + 1


@pytest.mark.parametrize(
    ("fault", "attempts", "message"),
    [
        (500, 3, "error 500: No luck with Bearer .the key."),
        (401, 1, "doesn't accept SCRIPTLOOM_LLM_KEY"),
        (307, 1, "points to another address"),
        ("garble", 1, "didn't answer as a chat endpoint does"),
        ((200, {"choices": []}), 1, "didn't answer as a chat endpoint does"),
        ((404, {"error": "no such model"}), 1, "no such model. Check SCRIPTLOOM_LLM_MODEL"),
        ((422, {"detail": "Unknown field"}), 1, "422: Unknown field"),
        ((400, [{"error": {"message": "Too many tokens"}}]), 1, "lower SCRIPTLOOM_LLM_REPLY"),
        (said(GOOD, "length"), 1, "cut off"),
        (said(None, refusal=f"No, {KEY}"), 1, "declined"),
        (said("", "content_filter"), 1, "declined"),
        (said(None), 1, "no JSON object"),
        (said("Sorry, I can't."), 2, "no JSON object"),
        (said(GOOD.replace("tea", "gin")), 2, "names no word"),
    ],
)
def test_a_lasting_fault_names_the_prompt_and_never_the_key(
    ask, endpoint, tmp_path, caplog, fault, attempts, message
):
    caplog.set_level(logging.DEBUG)
    endpoint.faults = [fault] * 5
    with pytest.raises(Refusal, match=rf"01\.prompt\.txt.*{message}") as caught:
        ask()
    assert len(endpoint.requests) == attempts
    assert not list(tmp_path.glob("*.reply.txt"))
    files = [path.read_text() for path in tmp_path.iterdir()]
    assert KEY not in "".join([*files, caplog.text, *traceback.format_exception(caught.value)])


def test_a_slow_reply_is_not_asked_for_again(endpoint, tmp_path):
    endpoint.faults = ["hang"]
    with pytest.raises(Refusal, match="didn't answer in time"):
        Chat(Folder(tmp_path), replace(Endpoint.required(), timeout=0.3)).ask([TEA])
    assert len(endpoint.requests) == 1


def test_a_server_that_is_gone_is_named(ask, endpoint, monkeypatch):
    monkeypatch.setattr("loomcore.chat.calls.RETRIES", 0)
    endpoint.faults = ["drop"]
    with pytest.raises(Refusal, match=r"stand-in at 127\.0\.0\.1:\d+ can't be reached"):
        ask()


def test_a_slip_is_mended_in_a_second_turn(ask, endpoint, tmp_path):
    endpoint.faults = [said(slip := GOOD.replace("tea", "gin"))]
    assert ask() == ["tea"]
    _, first_reply, repair = endpoint.requests[1][1]["messages"]
    assert first_reply == {"role": "assistant", "content": slip}
    assert "names no word" in repair["content"]
    assert (tmp_path / "01.reply.txt").read_text() == GOOD


def test_a_reply_in_parts_is_read_without_its_thinking(ask, endpoint):
    parts = [{"type": "thinking", "thinking": [{"text": '{"a": 1}'}]}, {"text": GOOD}]
    endpoint.faults = [said(parts)]
    assert ask() == ["tea"] and len(endpoint.requests) == 1


def test_the_limit_takes_its_newer_name_where_the_server_insists(ask, endpoint):
    insisting = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    endpoint.faults = [(400, {"error": {"message": insisting}})]
    assert ask() == ["tea"]
    limits = [{k: v for k, v in body.items() if "max" in k} for _, body in endpoint.requests]
    assert limits == [{"max_tokens": 16_000}, {"max_completion_tokens": 16_000}]


def test_a_run_that_would_pass_the_cap_sends_nothing(ask, endpoint, monkeypatch):
    monkeypatch.setenv("SCRIPTLOOM_LLM_MAX_TOKENS", "150")
    with pytest.raises(Refusal, match="MAX_TOKENS allows 150"):
        ask(TEA, CAKE)
    assert not endpoint.requests


def test_the_servers_own_count_stops_a_run_at_the_cap(ask, endpoint, monkeypatch):
    monkeypatch.setenv("SCRIPTLOOM_LLM_MAX_TOKENS", "1000")
    endpoint.faults = [(200, {"choices": [said(GOOD)], "usage": {"total_tokens": 950}})]
    with pytest.raises(Refusal, match=r"02\.prompt\.txt.*allows 1,000"):
        ask(TEA, CAKE)
    ((_, body),) = endpoint.requests
    assert body["max_tokens"] < 1000
    assert ask(TEA, CAKE) == ["tea", "cake"]


@pytest.mark.parametrize("key", [KEY, ""])
def test_openais_own_variables_reach_no_other_server(ask, endpoint, monkeypatch, key):
    monkeypatch.setenv("SCRIPTLOOM_LLM_KEY", key)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private")
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.env["SCRIPTLOOM_LLM_URL"] + "/private")
    assert ask() == ["tea"]
    assert "private" not in str(endpoint.requests)
    assert endpoint.requests[0][0].get("authorization", "") == (key and f"Bearer {key}")


def test_a_stored_reply_that_was_spoiled_is_not_bought_again_unasked(ask, endpoint, tmp_path):
    ask()
    (tmp_path / "01.reply.txt").write_text("oops")
    with pytest.raises(UnusableReply, match=r"01\.reply\.txt"):
        ask()
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("ending", ["/", "/chat/completions"])
def test_the_address_may_be_written_as_providers_show_it(ask, endpoint, monkeypatch, ending):
    monkeypatch.setenv("SCRIPTLOOM_LLM_URL", endpoint.env["SCRIPTLOOM_LLM_URL"] + ending)
    assert ask() == ["tea"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "example.org/v1"),
        ("URL", "http://example.org/v1"),
        ("URL", f"https://me:{KEY}@example.org/v1"),
        ("URL", f"https://example.org/v1?key={KEY}"),
        ("URL", "https://example.org:99999/v1"),
        ("URL", "https://example..org/v1"),
        ("URL", "https://[:]/v1"),
        ("MODEL", ""),
        ("MODEL", "m" * 201),
        ("KEY", f"Bearer {KEY}"),
        ("TIMEOUT", "0"),
        ("MAX_TOKENS", "20k"),
    ],
)
def test_the_doctor_names_a_wrong_setting(monkeypatch, name, value):
    """It reads the settings as every run does, and calls nothing."""
    for one, given in {"URL": "https://example.org", "MODEL": "m", "KEY": KEY, name: value}.items():
        monkeypatch.setenv(f"SCRIPTLOOM_LLM_{one}", given)
    with pytest.raises(Refusal, match=f"SCRIPTLOOM_LLM_{name}") as caught:
        CHECKS["Chat"]()
    assert KEY not in str(caught.value)


def test_the_doctor_tells_where_prompts_would_go(endpoint, monkeypatch):
    line = CHECKS["Chat"]()
    assert "stand-in at 127.0.0.1" in line and KEY not in line + repr(Endpoint.required())
    assert not endpoint.requests
    monkeypatch.delenv("SCRIPTLOOM_LLM_URL")
    assert "by hand only" in CHECKS["Chat"]()
