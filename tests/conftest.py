import gc
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from django.test import TransactionTestCase
from hypothesis import HealthCheck, settings

from loomcore.runtime.tuning import collect_less_often
from prediction.predictors.extra import has_neural
from tests.support.chat import StandIn
from tests.support.flushing import empty_tables
from tests.support.project import Project, Templates
from tests.support.servers import Redis

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
collect_less_often()
TransactionTestCase._fixture_teardown = staticmethod(empty_tables)

# No test may reach a model that the developer has set up.
for variable in [name for name in os.environ if name.startswith("SCRIPTLOOM_LLM_")]:
    del os.environ[variable]

CHROMIUM_OPTIONS = ["--disable-background-networking", "--disable-quic", "--disable-gpu"]
DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "new_project"}


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("SCRIPTLOOM_CORPORA"):
        pytest.skip("SCRIPTLOOM_CORPORA doesn't name the folder with the public corpora.")
    return Path(os.environ["SCRIPTLOOM_CORPORA"]).resolve()


@pytest.fixture(scope="session")
def project_templates(tmp_path_factory):
    with closing(Templates(tmp_path_factory.mktemp)) as templates:
        yield templates


@pytest.fixture
def new_project(tmp_path_factory, project_templates):
    projects = []

    def new():
        projects.append(Project(tmp_path_factory.mktemp("home"), project_templates))
        return projects[-1]

    yield new
    for project in projects:
        project.close()


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium isn't on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)


@pytest.fixture
def new_page(browser):
    """Opens a page as a separate visitor. A script error on any of them fails the test."""
    contexts, errors = [], []

    def new(**options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield new
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def owner_page(live_server, admin_client, page):
    """A page on which an owner has logged in to the test database's server."""
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return page


@pytest.fixture
def endpoint(monkeypatch):
    """A chat endpoint's stand-in, which the environment names."""
    stand_in = StandIn()
    for name, value in stand_in.env.items():
        monkeypatch.setenv(name, value)
    yield stand_in
    stand_in.close()


@pytest.fixture
def redis(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server isn't on the PATH.")
    server = Redis(tmp_path)
    server.start()
    yield server
    server.stop()


def pytest_collection_modifyitems(items):
    """A test without a database would only repeat itself on PostgreSQL."""
    if os.environ.get("TEST_DATABASE_URL"):
        items[:] = filter(_uses_database, items)


def pytest_collection_finish():
    """What is imported by now stays, so the garbage collector needn't walk it again."""
    gc.freeze()


def _uses_database(item):
    is_marked = item.get_closest_marker("django_db") or item.get_closest_marker("slow")
    return is_marked or not DATABASE_FIXTURES.isdisjoint(item.fixturenames)


def pytest_runtest_setup(item):
    if item.get_closest_marker("neural") and not has_neural():
        pytest.skip("The neural extra isn't installed.")
