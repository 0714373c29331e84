import csv
import io
import json

import pytest
from django.contrib.auth.models import User

from acquisition.models import Scenario
from alignment.services.decisions import apply_edit
from alignment.services.versions import store_version
from loomcore.services.roles import Role, set_role
from tests.review.small import ROWS, small_script
from tests.support.data import store


@pytest.fixture
def tea(db):
    """A stored scenario whose first version is the small script."""
    table = io.StringIO()
    csv.writer(table).writerows([("sequence", "position", "text"), *ROWS])
    store(table.getvalue(), scenario="making tea")
    scenario = Scenario.objects.get()
    store_version(scenario, small_script())
    return scenario


@pytest.fixture
def person(db):
    def add(name, role=Role.REVIEWER):
        set_role(user := User.objects.create_user(name), role)
        return user

    return add


@pytest.fixture
def reviewer(person):
    return person("first")


@pytest.fixture
def colleague(person):
    return person("second")


@pytest.fixture
def edit(tea, reviewer):
    """Applies an edit to the small script and returns the result."""

    def apply(kind, *, user=reviewer, seen=None, branch=None, **fields):
        document = json.loads(json.dumps({"kind": kind, **fields}))
        return apply_edit(tea, user, document, seen=seen, branch=branch).review.script

    return apply
