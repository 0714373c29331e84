import threading

import pytest

from acquisition.formats.reading import ReadOptions
from alignment.induction import batch
from alignment.induction.methods import METHODS
from alignment.induction.pipeline import induce_script
from loomcore.language.encoder import load_encoder
from loomcore.messages.progress import no_progress
from loomcore.runtime.threads import on_all_cores
from tests.support.data import SAMPLE


@pytest.fixture
def corpus():
    return batch.read_inputs([SAMPLE], [], ReadOptions())


@pytest.mark.parametrize("method", METHODS)
def test_many_scenarios_give_the_scripts_that_each_gives_alone(corpus, method):
    together = list(batch.induce_each(corpus, method, 1, no_progress))
    assert len(together) == len(corpus.scenarios) > 1
    for script, found in zip(together, corpus.scenarios, strict=True):
        assert script == induce_script(found.sequences, load_encoder(), method=method)


def test_large_scenarios_take_turns_where_an_interrupt_reaches_them(corpus, monkeypatch):
    monkeypatch.setattr(batch, "MAX_STEPS_SIDE_BY_SIDE", 10)
    threads = set()
    list(batch.induce_each(corpus, "default", 1, lambda *_: threads.add(threading.get_ident())))
    assert threads == {threading.get_ident()}


def test_work_on_all_cores_starts_no_further_threads():
    def stays_on_its_thread(_):
        inner = on_all_cores(lambda _: threading.get_ident(), range(4))
        return set(inner) == {threading.get_ident()} != {threading.main_thread().ident}

    assert list(on_all_cores(stays_on_its_thread, range(3))) == [True] * 3
