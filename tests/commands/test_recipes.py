"""The examples in the guide to changing the code."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

import scriptloom
from acquisition.models import Scenario
from alignment.induction.methods import METHODS
from scriptloom.exports import EXPORTS, Export, export
from tests.support.data import TEA, parse, store

GUIDE = Path(__file__).parents[2] / "docs" / "changing.md"


def recipe(name):
    module = ModuleType(name)
    exec(
        re.search(rf"```python\n(# \S+/{name}.py\n.*?)```", GUIDE.read_text(), re.S)[1],
        vars(module),
    )
    return module


def test_the_method(monkeypatch):
    monkeypatch.setitem(sys.modules, "first_word", recipe("first_word"))
    monkeypatch.setitem(METHODS, "first-word", "first_word")
    script = scriptloom.induce(parse(TEA).sequences, method="first-word")
    assert [event.support for event in script.events] == [2, 2, 2, 2]


@pytest.mark.django_db(transaction=True)
def test_the_format(monkeypatch, tmp_path):
    monkeypatch.setitem(EXPORTS, "lists", Export(recipe("lists").lists, "Lists", "", ""))
    store()
    (path,) = export("lists", list(Scenario.objects.all()), tmp_path)
    assert [len(one.steps) for one in scriptloom.read_sequences(path, scenario="tea")] == [4, 4]
