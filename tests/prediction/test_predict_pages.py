import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

import scriptloom
from loomcore.models import Job
from prediction.models import TrainedPredictor
from prediction.services.forecasts import example_text
from tests.api.conftest import api, token  # noqa: F401
from tests.prediction.tea_stories import GAPPED, STORIES, train
from tests.stories.tales import store_stories
from tests.support.data import person_with, run_jobs, store

pytestmark = [pytest.mark.english, pytest.mark.django_db(transaction=True)]

PAGE, MODELS = "/admin/predict/", "/admin/models/"


def test_the_page_names_each_next_step(admin_client):
    assert "Import some" in admin_client.get(PAGE).text
    store_stories(STORIES)
    assert "Train on 4 stories" in admin_client.get(PAGE).text
    assert "Tick at least one" in admin_client.post(f"{MODELS}bigram/train/", follow=True).text
    train()
    assert "Older than the data" not in admin_client.get(PAGE).text
    store()
    assert "Older than the data" in admin_client.get(PAGE).text


@pytest.mark.parametrize(
    ("story", "example"),
    [
        ("I sat. I ate.", "I sat. ___ I ate."),
        ("I sat. I ate. I paid.", "I sat. ___ I paid."),
        ("I sat. I ate. I paid. I left.", "I sat. I ate. ___ I left."),
    ],
)
def test_something_follows_the_gap_of_an_example(story, example):
    store_stories({"a": story})
    assert example_text(with_gap=True) == example


def test_a_read_only_person_predicts_and_changes_nothing(client):
    store_stories(STORIES)
    train()
    client.force_login(person_with("read-only"))
    page = client.post(PAGE, {"text": f"{GAPPED} I saw <b>it</b>.</textarea>"}).text
    assert "I boil" in page and "<b>it" not in page and page.count("</textarea>") == 1
    assert "2 gaps" in client.post(PAGE, {"text": "I came. ___ ___"}).text
    assert "Likely in the gap" in client.post(PAGE, {"example": "gap"}).text
    for action in ("train", "delete"):
        assert client.post(f"{MODELS}bigram/{action}/", {"source": "stories"}).status_code == 403
    assert "formaction" not in client.get(MODELS).text


def test_more_data_and_models_take_no_more_queries(admin_client):
    def queries():
        with CaptureQueriesContext(connection) as made:
            admin_client.post(PAGE, {"text": GAPPED})
            admin_client.get(MODELS)
        return len(made)

    store_stories(STORIES)
    train()
    few = queries()
    store()
    train("unigram")
    train("pmi")
    assert queries() == few


def test_a_missing_extra_is_named(admin_client, monkeypatch):
    store_stories(STORIES)
    monkeypatch.setattr("prediction.predictors.extra.find_spec", lambda name: None)
    assert "Needs the neural extra" in admin_client.get(MODELS).text
    page = admin_client.post(f"{MODELS}lstm/train/", {"source": "stories"}, follow=True).text
    assert "needs PyTorch" in page and not Job.objects.filter(subject="lstm").exists()


def test_schemas_are_drawn(admin_client):
    store_stories(STORIES)
    train("typed_chains")
    assert 'alt="water: boil, pour"' in admin_client.get(f"{MODELS}schemas/").text
    assert admin_client.get(f"{MODELS}schemas/?json").json()["schemas"][0]["title"] == "water"


def test_the_api_trains_predicts_downloads_and_deletes(api, tmp_path):  # noqa: F811
    assert "Import some" in api("/predictors", {}, status=400)["detail"]
    store_stories(STORIES)
    api("/predictors", {"model": "bigram", "sources": ["stories"]})
    run_jobs()
    (listed,) = api("/predictors")["items"]
    assert (listed["counts"], listed["is_stale"]) == ({"stories": 4}, False)
    (best,) = api("/predictions", {"text": GAPPED, "top": 1})["predictions"]
    (tmp_path / "copy").write_bytes(api.client.get("/api/predictors/bigram/file").getvalue())
    same = scriptloom.predict(GAPPED, scriptloom.load_predictor(tmp_path / "copy")).predictions[0]
    assert (best["verb"], best["score"]) == ("boil", same.score)
    assert api.client.delete("/api/predictors/bigram").status_code == 200
    assert not TrainedPredictor.objects.exists()
