"""`demo`: the whole path on a bundled sample, in a project of its own."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from loomcore.messages.refusal import Refusal
from scriptloom.cli.files import import_files
from scriptloom.cli.options import Port
from scriptloom.cli.scripts import align_and_wait
from scriptloom.cli.serve import announce_address, show_login
from scriptloom.cli.stories import map_and_wait
from scriptloom.cli.terminal import note, say, show_script

SAMPLE = Path(__file__).parent.parent / "sample"
REAL_PROJECT_VARIABLES = (
    "DATABASE_URL",
    "CELERY_BROKER_URL",
    "CELERY_BROKER_READ_URL",
    "CELERY_BROKER_WRITE_URL",
    "SCRIPTLOOM_FILES",
    "SCRIPTLOOM_PUBLIC_URL",
    "SCRIPTLOOM_SECRET_KEY",
    "SCRIPTLOOM_PROLIFIC_TOKEN",
)


def demo(
    serve: Annotated[bool, Option(help="Serve the admin afterwards.")] = True,
    port: Port = 8000,
) -> None:
    """Import, align, map and export a model-written sample, then serve it."""
    from scriptloom.operations.home import stored_secret
    from scriptloom.operations.server import Workers, listen, supervise, web_process

    home = _switch_to_demo_project()
    if listener := listen("127.0.0.1", port) if serve else None:
        announce_address(listener)
    note(f"The demo is a project of its own, in {home}. Its sample is model-written.")
    import_files([SAMPLE / "steps.csv", SAMPLE / "stories.jsonl"])
    with Workers() as workers:
        workers.start(long=False)
        _align()
        _show_scripts()
        _map()
        _export(home / "exports")
        if listener:
            from scriptloom.services.access import ensure_first_user

            ensure_first_user(password := stored_secret("password", 12))
            with suppress(KeyboardInterrupt), web_process(listener) as web:
                workers.start(long=True)
                _start_training()
                show_login(listener, password)
                supervise(web, workers)


def _switch_to_demo_project() -> Path:
    from scriptloom.operations.home import ensure_home

    os.environ["SCRIPTLOOM_HOME"] = str(ensure_home() / "demo")
    for name in REAL_PROJECT_VARIABLES:
        os.environ.pop(name, None)
    return ensure_home()


def _align() -> None:
    from alignment.services.overview import scenarios_to_align
    from loomcore.language.encoder import load_encoder

    if names := [scenario.name for scenario in scenarios_to_align()]:
        load_encoder()  # A first download shows its progress here.
        note("Aligning on a Celery worker.")
        align_and_wait(names, stand_in=False)


def _show_scripts() -> None:
    from acquisition.models import Scenario
    from alignment.services.versions import current_script

    for script in filter(None, map(current_script, Scenario.objects.all())):
        say()
        show_script(script, script.scenario)


def _map() -> None:
    from loomcore.language.parser import parser_location
    from loomcore.language.wordnet import WORDNET
    from textmapping.services.stories import included_stories

    if not included_stories().filter(mapping__version=None).exists():
        return
    try:
        parser_location()  # A first download shows its progress here.
        WORDNET.fetch()
    except Refusal as refusal:
        note(f"The stories stay unmapped. {refusal}")
        return
    say()
    note("Mapping the stories on the worker.")
    map_and_wait([], stand_in=False)


def _start_training() -> None:
    """Queue a predictor's training, which takes about as long as logging in."""
    from prediction.models import TrainedPredictor
    from prediction.services.predictors import request_training

    if not TrainedPredictor.objects.exists():
        request_training()


def _export(folder: Path) -> None:
    from acquisition.services.scenarios import find_scenarios
    from scriptloom.exports import EXPORTS, NothingToExport, export

    for name in EXPORTS:
        with suppress(NothingToExport):
            export(name, find_scenarios([]), folder / name)
    say()
    say(f"The exports are in {folder}")
