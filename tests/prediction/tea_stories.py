"""Model-written stories, and a short way to train on the test database."""

from loomcore.models import Job
from prediction.services.predictors import request_training
from tests.support.data import run_jobs

STORIES = {
    "a": "I filled the kettle. I boiled the water. I poured the water. I drank the tea.",
    "b": "I filled the kettle and boiled the water. Then I poured the water and drank the tea.",
    "c": "Anna filled the pot. She boiled the soup. She poured the soup. She washed the pot.",
    "d": "I entered the cafe. The waiter came. The waiter brought a menu. I ordered tea.",
}
GAPPED = "I filled the kettle. ___ I poured the water."


def train(model="bigram", sources=()):
    job = request_training(model, sources)
    run_jobs()
    return Job.objects.get(pk=job.pk)
