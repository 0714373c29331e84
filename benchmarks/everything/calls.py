"""A call for each name of the Python API, and for each method of its project."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from pathlib import Path

import scriptloom
from acquisition.models import Scenario
from benchmarks.everything.inputs import FOCUS, STORY_WITH_A_GAP, Inputs
from benchmarks.everything.study import groups_of
from benchmarks.everything.timings import PYTHON, Lap, Stopwatch, Timing, repeated, require_cases
from benchmarks.everything.tiny_model import BRIEFLY, KNOWN, fine_tune_project, tiny_model
from loomcore.language.encoder import load_encoder

NOT_CALLED = ("Loop", "Norms", "Refusal", "RepliesNeeded", "Scene", "Scores", "Script", "Track")
NEURAL = ("fine_tune", "Generator", "Project.fine_tune", "Project.generator", "Project.draft")

Calls = dict[str, Callable[[], object]]


def calls(inputs: Inputs, out: Path) -> Calls:
    """Return the calls by name, without `scriptloom.`. What one needs is made in its first run."""
    return dict(
        [
            *_scripts(inputs, out),
            *_stories(inputs),
            *_prediction(inputs, out),
            *_generation(inputs, out),
            *_project(inputs, out),
        ]
    )


def time_call(name: str, call: Callable[[], object]) -> Timing:
    def run() -> Lap:
        with Stopwatch() as watch:
            call()
        return watch.lap

    return repeated(PYTHON, f"scriptloom.{name}", run)


def require_every_name(cases: Calls) -> None:
    methods = (f"Project.{name}" for name in vars(scriptloom.Project) if not name.startswith("_"))
    require_cases([*dir(scriptloom), *methods], [*cases, *NOT_CALLED], "calls.py")


def _scripts(inputs: Inputs, out: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    sequences = cache(partial(scriptloom.read_sequences, inputs.steps))
    script = cache(lambda: scriptloom.induce(sequences()))
    saved = cache(lambda: scriptloom.write_script(script(), out / "saved.json"))
    yield "read_sequences", sequences.__wrapped__
    yield "read_links", partial(scriptloom.read_links, inputs.links)
    yield "induce", script.__wrapped__
    yield "saturation", lambda: scriptloom.saturation(script())
    yield "score", lambda: scriptloom.score(sequences(), script()).table
    yield "score_script", lambda: scriptloom.score_script(script(), sequences())
    yield "norms", lambda: scriptloom.norms(script()).write(out / "norms")
    yield "Chat", (chat := partial(scriptloom.Chat.in_folder, out / "prompts"))
    yield "revise", lambda: scriptloom.revise(script(), chat())
    yield "draft", lambda: scriptloom.draft(FOCUS, chat())
    yield "draw", lambda: scriptloom.draw(script(), "svg")
    yield "write_script", saved.__wrapped__
    yield "read_script", lambda: scriptloom.read_script(saved())


def _stories(inputs: Inputs) -> Iterator[tuple[str, Callable[[], object]]]:
    folders = [inputs.stories("test")]
    stories = cache(partial(scriptloom.read_stories, folders))
    script = cache(partial(scriptloom.read_script, inputs.script))
    mapper = cache(lambda: scriptloom.Mapper(script(), load_encoder()))
    yield "read_stories", stories.__wrapped__
    yield "read_labelled_stories", partial(scriptloom.read_labelled_stories, folders)
    yield "Mapper", mapper.__wrapped__
    yield "map_stories", lambda: scriptloom.map_stories(stories(), script())


def _prediction(inputs: Inputs, out: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    stories = cache(partial(scriptloom.read_stories, [inputs.stories("test")]))
    predictor = cache(lambda: scriptloom.train_predictor(stories()))
    saved = cache(lambda: scriptloom.save_predictor(predictor(), out / "predictor"))
    yield "train_predictor", predictor.__wrapped__
    yield "predict", lambda: scriptloom.predict(STORY_WITH_A_GAP, predictor())
    yield "save_predictor", saved.__wrapped__
    yield "load_predictor", lambda: scriptloom.load_predictor(saved())


def _generation(inputs: Inputs, out: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    sequences = cache(partial(scriptloom.read_sequences, inputs.steps))
    gold, folders = cache(partial(scriptloom.read_script, inputs.script)), count()
    induced = cache(lambda: scriptloom.induce(sequences()))

    def fine_tune() -> None:
        folder = out / f"tuned {next(folders)}"
        scriptloom.fine_tune(sequences(), folder, base=tiny_model(inputs), epochs=BRIEFLY)

    yield (
        "clean_steps",
        lambda: scriptloom.clean_steps([x.text for x in sequences()[0].steps], FOCUS),
    )
    yield "compare_scripts", lambda: scriptloom.compare_scripts(gold(), induced())
    yield "fine_tune", fine_tune
    yield "Generator", lambda: scriptloom.Generator(tiny_model(inputs)).draft(KNOWN)


def _project(inputs: Inputs, out: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    project, versions, people = scriptloom.Project(), map(str, count(2)), count()
    yield "Project", scriptloom.Project
    yield "Project.script", partial(project.script, FOCUS)
    yield "Project.norms", lambda: project.norms(FOCUS).events
    yield "Project.score", lambda: project.score(FOCUS).table
    yield "Project.predictor", project.predictor
    yield "Project.predict", partial(project.predict, STORY_WITH_A_GAP)
    yield "Project.train_predictor", partial(project.train_predictor, "bigram", sources=["mapped"])
    yield "Project.fine_tune", partial(fine_tune_project, inputs)
    yield "Project.generator", project.generator
    yield "Project.draft", partial(project.draft, KNOWN)
    yield "Project.revise", partial(project.revise, FOCUS)
    yield "Project.label_mentions", partial(project.label_mentions, FOCUS)
    yield "Project.export", partial(project.export, "scripts", out / "scripts", FOCUS)
    yield "Project.release", lambda: project.release(next(versions), out, FOCUS)
    yield "Project.import_files", partial(project.import_files, inputs.steps)
    (groups := out / "groups.csv").write_bytes(groups_of(Scenario.objects.get(name=FOCUS)))
    add = partial(project.add_variables, groups, ["spare"], shown_ids=True)
    yield "Project.variables", partial(project.variables, FOCUS)
    yield "Project.add_variables", add
    yield "Project.delete_variable", lambda: (add(), project.delete_variable("spare"))
    yield "Project.align", partial(project.align, FOCUS)
    yield "Project.erase", lambda: project.erase(f"steps{next(people)}")
