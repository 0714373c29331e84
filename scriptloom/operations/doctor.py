"""Checks of everything that a project relies on, each with its remedy."""

import shutil
from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection

from loomcore.messages.refusal import Refusal
from scriptloom.operations.project import open_project, start_django

MIN_FREE_MB = 500


class Finding(NamedTuple):
    subject: str
    is_well: bool
    detail: str


def examine() -> Iterator[Finding]:
    start_django()
    for subject, check in CHECKS.items():
        try:
            yield Finding(subject, True, check())
        except Refusal as refusal:
            yield Finding(subject, False, str(refusal))


def _database() -> str:
    open_project()
    return f"{connection.display_name}, up to date"


def _files() -> str:
    try:
        default_storage.delete(default_storage.save("doctor", ContentFile(b"test")))
    except OSError as error:
        message = f"{settings.MEDIA_ROOT} can't be written ({error.strerror})."
        raise Refusal(f"{message} Mend that, or set SCRIPTLOOM_FILES to another folder.") from error
    for folder in (settings.HOME, settings.MEDIA_ROOT):
        if (free := shutil.disk_usage(folder).free // 2**20) < MIN_FREE_MB:
            raise Refusal(f"Only {free} MB are free for {folder}. Make room before it fills up.")
    return f"{settings.MEDIA_ROOT}, {free // 1024} GB free"


def _broker() -> str:
    from loomcore.jobs.queue import job_task

    try:
        with job_task().app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            broker.default_channel.queue_declare(settings.CELERY_TASK_DEFAULT_QUEUE)
    except Exception as error:  # Each transport has its own errors.
        raise Refusal(
            f"It doesn't answer ({type(error).__name__}). Start it, or check CELERY_BROKER_URL. "
            "Contributors can still submit, and jobs wait."
        ) from error
    return "embedded" if settings.EMBEDDED_BROKER else broker.as_uri()


def _workers() -> str:
    from loomcore.jobs.workers import live_workers

    try:
        open_project()
    except Refusal as error:
        raise Refusal("They report through the database. Mend that first.") from error
    if not (count := live_workers().filter(takes_long_jobs=False).count()):
        raise Refusal("None is running. Start `scriptloom serve` or `scriptloom worker`.")
    if long := live_workers().filter(takes_long_jobs=True).count():
        return f"{count} running, and {long} for training"
    return f"{count} running. Training from a page needs `scriptloom worker --long` too."


def _encoder() -> str:
    from loomcore.language.encoder import load_encoder
    from loomcore.language.languages import ENGLISH
    from loomcore.language.steps.encoder import for_steps

    encoders = dict.fromkeys(for_steps(load_encoder(), tag) for tag in (ENGLISH, *_languages()))
    for encoder in (load_encoder(), *encoders):
        encoder.encode(["boil the water"])
    return " and ".join(encoder.revision for encoder in encoders)


def _languages() -> list[str]:
    """Those of the project's scenarios. A database that is away has its own finding."""
    from acquisition.models import Scenario
    from acquisition.services.languages import languages_of

    try:
        return [one.tag for one in languages_of(Scenario.objects.all()).values()]
    except Error:
        return []


def _parser() -> str:
    from loomcore.language.parser import MODEL, load_parser

    return f"{MODEL} {load_parser().meta['version']}"


def _wordnet() -> str:
    from loomcore.language.wordnet import load_wordnet

    return f"version {load_wordnet().get_version()}"


def _chat() -> str:
    """Only the settings are checked, as a call could cost money."""
    from loomcore.chat.endpoint import PREFIX, Endpoint

    if not (endpoint := Endpoint.from_environment()):
        return f"by hand only. To send prompts to a model, set {PREFIX}URL and {PREFIX}MODEL."
    key = "with a key" if endpoint.key else "with no key"
    return f"{endpoint}, {key}, up to {endpoint.max_tokens:,} tokens a run. It wasn't called."


def _address() -> str:
    if settings.DEBUG:
        raise Refusal("SCRIPTLOOM_DEBUG shows data to anyone who causes an error. Unset it.")
    if settings.PUBLIC_URL.startswith("https:"):
        return str(settings.PUBLIC_URL)
    if settings.ALLOWED_HOSTS[0] in ("127.0.0.1", "localhost"):
        return "this machine only. For a campaign, set SCRIPTLOOM_PUBLIC_URL."
    raise Refusal("SCRIPTLOOM_PUBLIC_URL isn't https, so passwords and answers travel readably.")


CHECKS: dict[str, Callable[[], str]] = {
    "Database": _database,
    "Files": _files,
    "Broker": _broker,
    "Workers": _workers,
    "Encoder": _encoder,
    "Parser": _parser,
    "WordNet": _wordnet,
    "Chat": _chat,
    "Address": _address,
}
