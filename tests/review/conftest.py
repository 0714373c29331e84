import json

import pytest
from django.contrib.auth.models import User

from alignment.services.decisions import apply_edit
from loomcore.services.roles import Role, set_role
from tests.review.small import ROWS, small_script, stored
from tests.review.two_ways import rows, two_way_script


@pytest.fixture
def tea(db):
    """A stored scenario whose first version is the small script."""
    return stored(ROWS, small_script())


@pytest.fixture
def coffee(db):
    """A stored scenario whose first version has tracks and scenes."""
    return stored(rows(), two_way_script())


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
