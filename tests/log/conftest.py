from tests.stories.conftest import colleague, edit, fix, person, reviewer, story, tea  # noqa: F401
