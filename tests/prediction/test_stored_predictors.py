import shutil
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection, transaction

from acquisition.models import Story
from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from loomcore.jobs.attempts import run_job
from loomcore.jobs.queue import cancel
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from prediction.models import TrainedPredictor
from prediction.services import predictors
from prediction.services.forecasts import loaded_predictor, predict
from prediction.services.predictors import delete_predictor, find_predictor, request_training
from prediction.services.sources import is_stale, take_stock
from tests.prediction.tea_stories import GAPPED, STORIES, train
from tests.review.conftest import edit, person, reviewer, tea  # noqa: F401
from tests.stories.tales import store_stories
from tests.support.data import collect, run_jobs, store

pytestmark = [pytest.mark.english, pytest.mark.django_db(transaction=True)]

FOLDER = Path(settings.MEDIA_ROOT, "predictors")
SECRET = ["boil water", "juggle the cups"]


@pytest.fixture(autouse=True)
def stories():
    shutil.rmtree(FOLDER, ignore_errors=True)
    store_stories(STORIES)


def verbs(model="bigram"):
    return {slot.verb for slot in loaded_predictor(model).vocabulary}


def files():
    return sorted(FOLDER.glob("*"))


def test_only_the_chosen_sources_and_included_texts_are_learned():
    collect(SECRET)
    set_included(Story.objects.filter(key="d"), False)
    assert train(sources=["stories"]).message == "Trained on 3 stories"
    assert "fill" in verbs() and not {"juggle", "order"} & verbs()
    assert train(sources=["sequences"]).message == "Trained on 1 sequence"
    assert verbs() == {"boil", "juggle"}
    with pytest.raises(Refusal, match="no mapped stories to train on"):
        request_training("bigram", ["mapped"])


def test_the_script_model_follows_the_reviewers_labels(tea, edit):  # noqa: F811
    assert train("script_hmm", ["sequences"]).message.endswith("and 1 script")
    edit("rename", event="e2", label="heat it up")
    assert is_stale(find_predictor(), take_stock())
    train("script_hmm", ["sequences"])
    assert "heat it up" in loaded_predictor().labels


def test_a_predictor_is_loaded_once_and_its_file_goes_with_it():
    train()
    first, loaded = files(), loaded_predictor()
    assert loaded_predictor() is loaded
    train()
    assert len(files()) == 1 and files() != first and loaded_predictor() is not loaded
    delete_predictor("bigram")
    assert not files()
    with pytest.raises(Refusal, match="`scriptloom train`"):
        predict(GAPPED)


def test_only_a_change_to_its_own_sources_makes_it_stale():
    train(sources=["stories"])
    store()
    assert not is_stale(find_predictor(), take_stock())
    set_included(Story.objects.filter(key="d"), False)
    store_stories({"e": "I washed the cup."})
    assert is_stale(find_predictor(), take_stock())


def test_cancelling_keeps_the_earlier_predictor():
    train()
    before, job = files(), request_training("bigram")
    run_job(job.pk, lambda share, stage: cancel(job))
    assert (Job.objects.get(pk=job.pk).state, files()) == ("cancelled", before)


def test_erasure_deletes_what_learned_from_the_person_and_trains_it_again():
    contributor = collect(SECRET)
    train("unigram", ["stories"])
    train()
    assert "juggle" in verbs()
    (FOLDER / f"999-{'0' * 16}.safetensors").write_text("juggle, left by a job that was killed")
    erase(contributor)
    assert files() == [Path(TrainedPredictor.objects.get(model="unigram").file.path)]
    with pytest.raises(Refusal, match="isn't trained"):
        predict(GAPPED, "bigram")
    run_jobs()
    assert "fill" in verbs()
    assert not [file for file in files() if b"juggle" in file.read_bytes()]


def test_an_erasure_during_training_makes_it_start_over():
    waiting, stages = [collect(SECRET)], []

    def erase_once(share, stage):
        stages.append(stage)
        if stage == "Reading events" and waiting:
            erase(waiting.pop())

    run_job(request_training("bigram").pk, erase_once)
    assert stages.count("Loading the texts") == 2
    assert "fill" in verbs() and "juggle" not in verbs()


def test_a_lost_file_is_named():
    train()
    shutil.rmtree(FOLDER)
    with pytest.raises(Refusal, match="SCRIPTLOOM_FILES"):
        predict(GAPPED)


def test_an_erasure_that_is_still_open_holds_up_the_storing():
    contributor, has_erased = collect(SECRET), threading.Event()
    store_result = predictors.train(request_training("bigram"), lambda share, stage: None)

    def erase_slowly():
        with closing(connection), transaction.atomic():
            erase(contributor)
            has_erased.set()
            time.sleep(0.3)

    (eraser := threading.Thread(target=erase_slowly)).start()
    has_erased.wait(30)
    with pytest.raises(Refusal, match="erased meanwhile"), transaction.atomic():
        store_result()
    eraser.join()
    assert not files() and not TrainedPredictor.objects.exists()
