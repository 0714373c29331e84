"""The endpoint's path against `transformers serve`, with a real model that is far too small."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from loomcore.chat.asking import Chat, UnusableReply
from loomcore.chat.prompts import Prompt
from scriptloom.library.drafts import draft
from tests.support.project import wait_until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EASY = [
    Prompt("Copy", "Write JSON.", word, f'"word": "{word}"', dict, 20)
    for word in ("tea", "cake", "bus", "tree")
]
"""The model doesn't sample, but a change to every prompt's frame can put it off any one."""


@pytest.fixture
def server(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL]
    options = f"--host 127.0.0.1 --port {port} --device cpu --dtype float32".split()
    # The tests run side by side.
    process = subprocess.Popen([*command, *options], env=os.environ | {"OMP_NUM_THREADS": "1"})

    def listens():
        assert process.poll() is None, "The server has stopped. Run `make install-neural`."
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listens, seconds=300)
        monkeypatch.setenv("SCRIPTLOOM_LLM_URL", f"http://127.0.0.1:{port}/v1")
        monkeypatch.setenv("SCRIPTLOOM_LLM_MODEL", MODEL)
        monkeypatch.setenv("SCRIPTLOOM_LLM_REPLY_TOKENS", "30")
        yield process
    finally:
        process.kill()
        process.wait()


def first_answered(chat):
    for prompt in EASY:
        try:
            return prompt, chat.ask([prompt])
        except UnusableReply:
            continue
    pytest.fail("The model answered none of the easy prompts.")


@pytest.mark.neural
def test_a_real_models_reply_is_kept_only_if_it_can_be_used(server, tmp_path):
    prompt, answers = first_answered(chat := Chat.in_folder(tmp_path / "easy"))
    assert answers == [{"word": prompt.data}]
    assert chat.tokens_used > 100

    with pytest.raises(UnusableReply, match=r"SmolLM2.*01\.prompt\.txt can't be used"):
        draft("making tea", Chat.in_folder(folder := tmp_path / "draft"))
    assert sorted(path.name for path in folder.iterdir()) == ["01.prompt.txt", "01.rejected.txt"]

    server.kill()
    again = Chat.in_folder(tmp_path / "easy")
    assert (again.ask([prompt]), again.model, again.tokens_used) == (answers, MODEL, 0)
