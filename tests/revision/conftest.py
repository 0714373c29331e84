from tests.review.conftest import coffee, colleague, edit, person, reviewer, tea  # noqa: F401
