"""`fine-tune`, `generate`, `probe` and `clean`: drafting scripts with a language model."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from acquisition.corpus.cleaning import free_slug, name_key
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted
from prediction.generator.settings import (
    CHAT_SAMPLES,
    DEFAULT_COUNT,
    DEFAULT_SAMPLES,
    Training,
    check_amounts,
)
from prediction.predictors.extra import require_neural
from scriptloom.cli import options
from scriptloom.cli.chat import ByHand, RepliedBy, chatting, complete_run
from scriptloom.cli.terminal import note, progress_bar, say, show_script
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from alignment.script.structure import Script
    from prediction.formats.step_lists import Examples, Steps
    from prediction.generator.consensus import Draft
    from prediction.generator.generator import Generator

CLEANED_FILE = "cleaned.csv"
PROMPTS_FOLDER = "prompts"
SYSTEMS = ("default", "sif", "fine_tuned")
FILES_HELP = "Files of steps, folders or zip archives. By default the project's sequences."
OUT_HELP = "The folder to train into. Without it, the result is the project's model."
LEAVE_OUT_HELP = "A scenario not to learn from. Repeat for several."
MODEL_HELP = "A folder from `fine-tune`, or any causal model. By default the project's model."
LLM_HELP = "Ask a chat model, with no PyTorch. Without --out, the draft is the project's."
SAMPLES_HELP = (
    f"How many sequences the consensus is drawn from: {DEFAULT_SAMPLES}, or {CHAT_SAMPLES} from a "
    "chat model."
)
SYSTEM_HELP = "default (the samples' consensus), sif (cleaned samples) or fine_tuned (raw ones)."
STEP_HELP = "A first step to continue from. Repeat for a second."
STAGE_HELP = "relevance, repeats or order. Repeat for several. By default all."
TRAIN_HELP = "Fit the classifiers on these files of steps, instead of using the shipped ones."
Scenario = Annotated[str, Argument(help='An activity, such as "making ginger tea".')]


def fine_tune(
    files: Annotated[list[Path] | None, Argument(help=FILES_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help=OUT_HELP)] = None,
    base: options.Base = Training.base,
    form: options.Form = Training.form,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = Training.learning_rate,
    leave_out: Annotated[list[str] | None, Option(metavar="NAME", help=LEAVE_OUT_HELP)] = None,
    seed: options.Seed = 0,
) -> None:
    """Teach a language model to write sequences. Run it again to go on after a stop."""
    require_neural("Fine-tuning")
    how = Training(base, form, epochs, learning_rate, seed)
    if out:
        return _fine_tune_into(out, _examples(files or [], leave_out or []), how)
    if files:
        raise Refusal("Name the folder to train into, such as --out generator.")
    return _fine_tune_project(how, leave_out or [])


def generate(
    scenario: Scenario,
    model: Annotated[str | None, Option(metavar="DIR", help=MODEL_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write files here.")] = None,
    system: Annotated[str, Option(metavar="NAME", help=SYSTEM_HELP)] = "default",
    count: Annotated[int, Option(help="How many sequences to show.")] = DEFAULT_COUNT,
    samples: Annotated[int | None, Option(metavar="N", help=SAMPLES_HELP)] = None,
    seed: options.Seed = 0,
    llm: Annotated[bool, Option("--llm", help=LLM_HELP)] = False,
    by_hand: ByHand = None,
    replied_by: RepliedBy = "",
    as_json: options.AsJson = False,
) -> None:
    """Draft a scenario's script and its most typical sequences with a language model."""
    if llm := llm or by_hand is not None:
        _check_chat_options(model, system)
    elif replied_by:
        raise Refusal("--replied-by names a chat model. Add --by-hand FOLDER.")
    else:
        _require_neural()
    if samples is None:
        samples = CHAT_SAMPLES if llm else DEFAULT_SAMPLES
    check_amounts(count, samples)
    if system not in SYSTEMS:
        raise unknown("system", system, SYSTEMS)
    from loomcore.files.writing import write_file
    from prediction.formats.step_lists import scenario_name
    from prediction.generator.draft_files import file_name, steps_table, write_draft

    scenario, slug = scenario_name(scenario), free_slug(scenario)
    show = _show_json if as_json else _show  # First, in case the files can't be written.
    if system == "default":
        settings = {"count": count, "samples": samples, "seed": seed}
        if llm:
            draft = _chat_draft(scenario, out, by_hand, replied_by, settings)
        else:
            draft = _draft(scenario, model, **settings)
        show(scenario, *draft)
        paths = write_draft(draft, out, slug) if out else []
    else:
        sequences = _sample(scenario, model, count, seed, clean=system == "sif")
        show(scenario, None, sequences)
        table = steps_table(scenario, sequences)
        paths = [write_file(out / file_name(slug, "csv"), table)] if out else []
    note(*(f"Wrote {path}" for path in paths))


def probe(
    scenario: Scenario,
    model: options.Base = Training.base,
    step: Annotated[list[str] | None, Option(metavar="TEXT", help=STEP_HELP)] = None,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """See what a language model writes for a scenario without any fine-tuning."""
    require_neural("Probing")
    from prediction.generator.generator import Generator
    from prediction.generator.prompts import with_numbers

    probes = Generator(model).probe(scenario, step or [], seed=seed)
    if as_json:
        return say(json.dumps({"model_written": [one._asdict() for one in probes]}))
    say("Model-written answers to each prompt:")
    for one in probes:
        say()
        say(f"> {one.prompt}\n{with_numbers(one.steps)}")
    return None


def clean(
    files: Annotated[list[Path], Argument(help="Files of steps, folders or zip archives.")],
    out: options.Out,
    scenario: options.ScenarioName = None,
    column: options.ColumnRoles = None,
    encoding: options.Encoding = None,
    consent_value: options.ConsentValues = None,
    stage: Annotated[list[str] | None, Option(metavar="NAME", help=STAGE_HELP)] = None,
    train: Annotated[list[Path] | None, Option(metavar="FILE", help=TRAIN_HELP)] = None,
) -> None:
    """Drop irrelevant and repeated steps from a model's lists, and put the rest in order."""
    from acquisition.formats.reading import read_corpus
    from acquisition.formats.steps_table import write_steps
    from loomcore.files.writing import writing_text
    from loomcore.language.encoder import RememberingEncoder, load_encoder
    from prediction.cleanup.classifiers import SHIPPED, Classifiers
    from prediction.cleanup.stages import STAGES, Cleaner
    from prediction.formats.step_lists import as_record, by_scenario
    from textmapping.stories.english import english_only

    options.check_out_file(path := out / CLEANED_FILE, [*files, *(train or ())], CLEANED_FILE)
    with options.reading_with(scenario, column, encoding, consent_value) as reading:
        corpus = read_corpus(files, reading)
    if not corpus.sequences:
        raise Refusal(f"{files[0]}: It holds no sequences. Name a file of steps.")
    note(*corpus.notes)
    english = {(x.scenario, x.id) for x in english_only("The clean-up", corpus.sequences)}
    if train:
        classifiers = Classifiers.fit(by_scenario(read_corpus(train).sequences), load_encoder())
    else:
        classifiers = Classifiers.load(SHIPPED, load_encoder())
    cleaned, changed = [], 0
    with progress_bar() as progress:
        for done, found in enumerate(corpus.scenarios):
            progress(done / len(corpus.scenarios), found.name)
            cleaner = Cleaner(found.name, classifiers, RememberingEncoder(load_encoder()))
            for one in found.sequences:
                given = tuple(step.text for step in one.steps)
                is_english = (one.scenario, one.id) in english
                steps = cleaner.clean(given, stage or STAGES) if is_english else given
                cleaned.append(as_record(one.scenario, one.id, steps))
                changed += steps != given
    with writing_text(path) as file:
        write_steps(file, cleaned, with_events=False)
    dropped = sum(len(x.steps) for x in corpus.sequences) - sum(len(x.steps) for x in cleaned)
    sequences = counted(len(cleaned), "sequence")
    say(f"{path}: changed {changed:,} of {sequences}, and dropped {counted(dropped, 'step')}")
    if emptied := sum(not one.steps for one in cleaned):
        note(f"No step is left of {counted(emptied, 'sequence')}. Check the scenario's name.")


def _examples(files: list[Path], leave_out: list[str]) -> "Examples":
    from acquisition.formats.reading import read_corpus
    from prediction.formats.step_lists import by_scenario

    if files:
        corpus = read_corpus(files)
        note(*corpus.notes)
        examples = by_scenario(corpus.sequences)
    else:
        open_project()
        from acquisition.services.scenarios import find_scenarios
        from acquisition.services.sequences import stream_sequences

        examples = by_scenario(x for one in find_scenarios([]) for x in stream_sequences(one))
    unwanted = {name_key(name): name for name in leave_out}
    if strange := unwanted.keys() - set(map(name_key, examples)):
        raise unknown("scenario", unwanted[min(strange)], examples)
    return {name: some for name, some in examples.items() if name_key(name) not in unwanted}


def _fine_tune_into(folder: Path, examples: "Examples", how: Training) -> None:
    from loomcore.language.encoder import load_encoder
    from prediction.generator.folder import train_generator

    with progress_bar() as progress:
        card = train_generator(examples, folder, how, load_encoder(), progress)
    say(f"{folder}: {card.summary}")


def _fine_tune_project(how: Training, leave_out: list[str]) -> None:
    open_project()
    from acquisition.services.scenarios import find_scenarios
    from loomcore.jobs.outcomes import outcome_of
    from prediction.services.generators import request_fine_tuning

    job = request_fine_tuning(how, find_scenarios(leave_out) if leave_out else [])
    with progress_bar() as progress:
        outcome = outcome_of(job, progress)
    say(outcome)


def _require_neural() -> None:
    try:
        require_neural("Generating")
    except Refusal as refusal:
        remedy = "A chat model needs neither: add --llm, or --by-hand FOLDER."
        raise Refusal(f"{refusal}\n{remedy}") from refusal


def _check_chat_options(model: str | None, system: str) -> None:
    if model:
        raise Refusal(
            "--model is for a model that runs here. Name a chat model in SCRIPTLOOM_LLM_MODEL, or "
            "with --replied-by."
        )
    if system != "default":
        raise Refusal("A chat model's draft is always the consensus. Leave out --system.")


def _chat_draft(
    scenario: str, out: Path | None, by_hand: Path | None, replied_by: str, settings: dict[str, int]
) -> "Draft":
    """With `out` no project is opened, and the endpoint's replies are kept in that folder."""
    if out:
        from prediction.generator.chat_samples import draft_with_chat

        with chatting(out / PROMPTS_FOLDER, by_hand, replied_by) as (chat, progress):
            return draft_with_chat(scenario, chat, **settings, progress=progress)
    open_project()
    from prediction.services.chat_drafts import start_drafting
    from prediction.services.drafts import find_draft, load_draft

    complete_run(lambda: start_drafting(scenario, **settings), by_hand, replied_by)
    return load_draft(find_draft(scenario))


def _draft(scenario: str, model: str | None, count: int, samples: int, seed: int) -> "Draft":
    from scriptloom.library.project import Project

    with progress_bar() as progress:
        if model:
            progress(0, "Loading the language model")
        drafter = _generator(model) if model else Project()
        return drafter.draft(scenario, count=count, samples=samples, seed=seed, progress=progress)


def _sample(
    scenario: str, model: str | None, count: int, seed: int, *, clean: bool
) -> "list[Steps]":
    generator = _generator(model)
    with progress_bar() as progress:
        written = generator.sample(scenario, count, seed=seed, progress=progress)
    return list(map(generator.cleaner(scenario).clean, written)) if clean else written


def _generator(model: str | None) -> "Generator":
    from prediction.generator.generator import Generator
    from scriptloom.library.project import Project

    generator = Generator(model) if model else Project().generator()
    if generator.card is None:
        note("This model isn't fine-tuned, so expect poor steps. See `scriptloom fine-tune`.")
    return generator


def _show(scenario: str, script: "Script | None", sequences: "list[Steps]") -> None:
    if script:
        show_script(script, f"{scenario} (a model-written draft)")
        say(f"From {script.sequence_count} samples by {script.provenance['language_model']}.")
    for number, steps in enumerate(sequences, start=1):
        say()
        say(f"Model-written sequence {number}")
        say("\n".join(f"{position}. {step}" for position, step in enumerate(steps, start=1)))


def _show_json(scenario: str, script: "Script | None", sequences: "list[Steps]") -> None:
    from alignment.formats.script_json import script_document

    document = {"scenario": scenario, "origin": "model-written", "sequences": sequences}
    say(json.dumps(document | {"script": script and script_document(script)}))
