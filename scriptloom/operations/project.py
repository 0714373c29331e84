"""Opening the stored project, which sets it up on first use. Django is imported only then."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from loomcore.messages.refusal import Refusal
from loomcore.runtime.tuning import close_after_a_command


@cache
def start_django() -> None:
    import django
    from django.db import connections

    os.environ["DJANGO_SETTINGS_MODULE"] = "scriptloom.settings"
    with _naming_a_failing_disk():
        django.setup()
    close_after_a_command(connections.close_all)  # SQLite then moves its log into its main file.


@cache
def open_project() -> None:
    """Make the models usable, and bring the database up to date."""
    start_django()
    from django.db import OperationalError

    from scriptloom.operations.upgrades import upgrade

    try:
        with _naming_a_failing_disk():
            upgrade()
    except OperationalError as error:
        raise database_refusal(error) from error


@contextmanager
def _naming_a_failing_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"The project can't be opened ({error}). Check SCRIPTLOOM_HOME and its disk."
        raise Refusal(message) from error


def database_refusal(error: Exception) -> Refusal:
    cause = str(error).strip().partition("\n")[0]
    return Refusal(f"The database failed ({cause}). Check DATABASE_URL, its server and the disk.")
