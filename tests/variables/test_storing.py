"""Variables in a project. The people here are model-written."""

import pytest

from acquisition.models import Scenario, Sequence
from acquisition.services.erasure.people import erase
from acquisition.services.erasure.traces import find_by_id
from acquisition.services.inclusion import set_included
from acquisition.services.variables import load_variables, load_writers, variable_names
from tests.erasure.writers import PAT, SAM, everything_stored
from tests.support.data import store

pytestmark = pytest.mark.django_db

SURVEY = f"""scenario,ResponseId,PROLIFIC_PID,Group,Step 1,Step 2
tea,R_1,{PAT},octogenarian,boil the water,pour the water
tea,R_2,{SAM},young,fill the kettle,add a tea bag
tea,R_3,{SAM},Young,get a mug,drink the tea
"""


def tea():
    return Scenario.objects.get(name="tea")


def is_stored(value):
    return any(value in table for table in everything_stored())


def test_a_second_import_adds_the_variables_that_the_first_did_not_ask_for():
    store(SURVEY)
    assert not is_stored("octogenarian")
    assert str(store(SURVEY, variables=["group"])) == "Added 3 variable values."
    assert "Nothing is new" in str(store(SURVEY.replace("Group", "GROUP"), variables=["group"]))
    set_included(Sequence.objects.filter(key="1"), False)
    assert load_variables(tea()) == {"2": {"Group": "young"}, "3": {"Group": "young"}}
    assert variable_names(tea()) == ["Group"]


def test_one_id_is_one_writer():
    store(SURVEY)
    assert load_writers(tea()) == {"1": "person-1", "2": "person-2", "3": "person-2"}


def test_an_erased_persons_values_go_and_stay_away():
    store(SURVEY, variables=["group"])
    erase(*find_by_id(PAT).certain)
    assert not is_stored("octogenarian")
    store(SURVEY, variables=["group"])
    assert not is_stored("octogenarian") and is_stored("young")
