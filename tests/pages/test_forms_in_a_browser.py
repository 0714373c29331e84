import pytest

from tests.stories.conftest import story, tea  # noqa: F401
from tests.stories.tales import TEXT, put_mapping, span, store_stories
from textmapping.models import Mapping

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_a_form_is_sent_once_however_it_is_repeated(story, owner_page, live_server):  # noqa: F811
    put_mapping(*store_stories({"another": TEXT}))
    Mapping.objects.update(unmatched=[["feed cat", *span("fed"), "e1"]])
    page, sent = owner_page, []

    def stay_on_the_page(route):
        sent.append(route.request.post_data_json["verdict"])
        route.fulfill(status=204)

    def press(name, **options):
        page.get_by_role("button", name=name).click(**options)
        page.wait_for_timeout(100)

    page.route("**/decide/", stay_on_the_page)
    page.goto(f"{live_server.url}/admin/stories/of/{story.scenario_id}/suggestions/")
    press("Add as a new event", click_count=2, delay=50)
    page.get_by_label("Label of the new event").press("Enter")
    # The second half of a double click, after the first has loaded another page.
    page.get_by_role("button", name="Add as a paraphrase").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    with page.expect_response("**/decide/"):
        press("Dismiss")
    assert sent == ["event", "dismiss"]
