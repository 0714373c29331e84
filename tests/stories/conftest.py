import pytest

from tests.review.conftest import colleague, edit, person, reviewer, tea  # noqa: F401
from tests.stories.tales import TEXT, put_mapping, span, store_stories
from textmapping.services.corrections import correct


@pytest.fixture
def story(tea):  # noqa: F811
    return put_mapping(store_stories({"tale": TEXT})[0])


@pytest.fixture
def fix(story, reviewer):  # noqa: F811
    """Corrects the mention with these words."""

    def apply(action, words, *, user=reviewer, seen=None, independent=False, **fields):
        document = {"action": action, "span": span(words), **fields}
        return correct(story, user, document, seen=seen, independent=independent)

    return apply
