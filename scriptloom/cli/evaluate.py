"""`evaluate`: scoring scripts, mentions, predictors and drafts against gold or held-out data."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from acquisition.corpus.cleaning import free_slug, printable
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from prediction.generator.settings import DEFAULT_COUNT, DEFAULT_SAMPLES, Training, check_amounts
from prediction.predictors.extra import require_neural
from prediction.predictors.registry import PREDICTORS, models_to_compare
from scriptloom.cli import options
from scriptloom.cli.stories import read_labelled
from scriptloom.cli.terminal import note, progress_bar, say, show_table

if TYPE_CHECKING:
    from prediction.formats.step_lists import Examples
    from textmapping.entailment.analysis import Analysis

app = Typer(help="Score results against gold labels.", no_args_is_help=True)

FEW_DOCUMENTS = 10
TRAIN_HELP = "Stories or steps to learn from: a file, folder or zip archive. Repeat for several."
TEST_HELP = "Stories or steps to test on. Without it, a tenth of the documents is held out."
MODEL_HELP = f"One of: {', '.join(PREDICTORS)}. Repeat for several. The unigram is always run."
STORY_CLOZE_HELP = "Also take the story cloze test in this CSV file."
KEEP_HELP = "Keep each fold's model here. A second run goes on from them."
PROSCRIPT_HELP = "Also score the order classifier on these partially ordered scripts."
Corpus = Annotated[Path, Argument(help="DeScript's folder, or other files of steps.")]
Folds = Annotated[Path, Option(metavar="FILE", help="A JSON object of scenario names by fold.")]
Wanted = Annotated[
    list[str] | None, Option(metavar="N", help="Repeat for several. By default all folds.")
]
Gold = Annotated[Path, Argument(help="A steps table with an event column, or DeScript.")]


@app.command()
def script(
    gold: Gold,
    script: Annotated[Path, Argument(help="A script's JSON file.")],
    as_json: options.AsJson = False,
) -> None:
    """Score a script's paraphrase sets and order."""
    from acquisition.formats.reading import read_corpus
    from alignment.formats.script_reading import read_script
    from alignment.script.scoring import score_script

    found = read_script(script, derive=False)
    scores = score_script(found, read_corpus([gold], found.scenario).sequences)
    if scores.missing_steps:
        note(f"The script lacks {counted(scores.missing_steps, 'labelled step')}.")
    figures = asdict(scores)
    if as_json:
        return say(json.dumps(figures))
    measures = {"B-cubed": "bcubed", "Paraphrase": "paraphrase", "Happens-before": "order"}
    rows = [
        [title, *(f"{figures[f'{name}_{part}']:.3f}" for part in ("precision", "recall", "f1"))]
        for title, name in measures.items()
    ]
    show_table(["", "Precision", "Recall", "F1"], rows, title=found.scenario)
    for name in ("free_order_kept", "unrelated_left_out"):
        if figures[name] is not None:
            say(f"{name.replace('_', ' ').capitalize()}: {figures[name]:.3f}")
    return None


@app.command()
def review(
    gold: Gold,
    out: options.Out,
    answers: Annotated[int, Option(min=0, metavar="N", help="Answers for each scenario.")] = 100,
    scenario: options.ScenarioName = None,
) -> None:
    """Induce a script, and answer the queue's questions about it from the gold labels."""
    from acquisition.formats.reading import ReadOptions
    from alignment.formats.script_files import write_script_files
    from alignment.induction.batch import read_inputs
    from alignment.questions.evaluation import evaluate_review, labelled_scenarios
    from loomcore.language.encoder import load_encoder

    corpus = read_inputs([gold], [], ReadOptions(scenario))
    note(*corpus.notes)
    slugs: set[str] = set()
    for sequences in labelled_scenarios(corpus):
        with progress_bar() as report:
            result = evaluate_review(sequences, load_encoder(), answers, report)
        if result.answers < answers:
            note(f'"{result.script.scenario}" has no more questions that the gold can answer.')
        slugs.add(slug := free_slug(result.script.scenario, slugs))
        path, *_ = write_script_files(result.script, out, slug)
        change = f"from {result.before.bcubed_f1:.3f} to {result.after.bcubed_f1:.3f}"
        say(f"{path}: {counted(result.answers, 'answer')} took B-cubed F1 {change}")


@app.command()
def mapping(
    gold: Annotated[Path, Argument(help="Labelled stories, such as a folder of InScript files.")],
    mentions: Annotated[Path, Argument(help="The JSON Lines file that `map` wrote.")],
    as_json: options.AsJson = False,
) -> None:
    """Score the events, participants and chains of mapped stories."""
    from loomcore.files.sources import read_source
    from textmapping.formats.mentions_jsonl import read_lines
    from textmapping.mapping.scoring import score_chains, score_mapping

    truth = read_labelled([gold])
    mapped = [story for _, story in read_lines(read_source(mentions), need_text=False)]
    figures = asdict(score_mapping(mapped, truth))
    if missing := figures.pop("missing_stories"):
        note(f"{mentions} lacks {missing:,} of the labelled stories. They count as missed.")
    figures["coreference_f1"] = score_chains(mapped, truth).conll
    if as_json:
        return say(json.dumps(figures))
    return show_table(["Measure", "Score"], [(name, f"{x:.3f}") for name, x in figures.items()])


@app.command()
def entailment(
    stories: Annotated[
        list[Path], Argument(help="Stories with typed events: InScript, or JSON Lines of mentions.")
    ],
    script: Annotated[Path, Option(metavar="FILE", help="The JSON file of their script.")],
    chart: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Also draw the shares in this file.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show how often each entailment label occurs, given the stories' event types."""
    if chart and chart.suffix.lower() != ".svg":
        raise Refusal(f'The chart is drawn as SVG. Give "{chart}" the ending .svg.')
    from alignment.formats.script_reading import read_script
    from loomcore.files.writing import write_file
    from textmapping.entailment.analysis import analyse, draw_shares
    from textmapping.entailment.annotator import Annotator
    from textmapping.formats.reading import read_labelled_stories

    labelled, found = read_labelled_stories(stories), read_script(script)
    analysis = analyse(Annotator(found), labelled)
    if analysis.skipped:
        note(f"Left out {counted(analysis.skipped, 'mention')} of events that the script lacks.")
    title = f"Entailment labels: {printable(found.scenario)}"
    if chart:
        note(f"Wrote {write_file(chart, draw_shares(analysis, title))}")
    if as_json:
        say(json.dumps(analysis.to_json()))
    else:
        _show_shares(analysis, title)


@app.command()
def cloze(
    train: Annotated[list[Path], Option(metavar="STORIES", help=TRAIN_HELP)],
    test: Annotated[list[Path] | None, Option(metavar="STORIES", help=TEST_HELP)] = None,
    model: Annotated[list[str] | None, Option(metavar="NAME", help=MODEL_HELP)] = None,
    story_cloze: Annotated[Path | None, Option(metavar="FILE", help=STORY_CLOZE_HELP)] = None,
    seed: Annotated[int, Option(min=0, help="For the split, distractors and training.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Train models of event prediction, and compare them on held-out events."""
    names = models_to_compare(model or ())
    from prediction.chains.splits import split, unseen
    from prediction.cloze.comparison import compare, results_json, results_tables
    from prediction.cloze.exam import Exam
    from prediction.cloze.story_cloze import parse_endings, read_story_cloze
    from prediction.formats.reading import read_narratives
    from prediction.predictors.interface import Setup

    stories = read_story_cloze(story_cloze) if story_cloze else []
    with progress_bar() as progress:
        given = read_narratives(test, progress) if test else []
        known = read_narratives(train, progress)
        known, held = (known, unseen(given, known)) if test else split(known, seed)
        if repeated := max(0, len(given) - len(held)):
            note(f"Left out {counted(repeated, 'test document')} that training holds too.")
        exam = Exam(known, held, parse_endings(stories, progress), seed)
        questions = counted(sum(map(len, exam.documents)), "event")
        note(
            f"Training on {counted(len(known), 'document')}, and testing on {questions} "
            f"of {counted(len(exam.documents), 'document')}."
        )
        if len(exam.documents) < FEW_DOCUMENTS:
            note("With so few test documents, the intervals are too narrow to trust.")
        results = compare(names, exam, Setup(progress, seed))
    if as_json:
        say(json.dumps(results_json(results)))
        return
    for title, header, rows in results_tables(results):
        show_table(header, rows, title)
        say()
    say("In brackets: 95% intervals, from resampling the test documents.")


@app.command()
def generation(
    corpus: Corpus,
    folds: Folds,
    fold: Wanted = None,
    base: options.Base = Training.base,
    form: options.Form = Training.form,
    epochs: options.Epochs = None,
    learning_rate: options.LearningRate = Training.learning_rate,
    samples: options.Samples = DEFAULT_SAMPLES,
    keep: Annotated[Path | None, Option(metavar="DIR", help=KEEP_HELP)] = None,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """Fine-tune without each fold's scenarios, and score every system's drafts of them."""
    require_neural("Evaluating generation")
    how = Training(base, form, epochs, learning_rate, seed)
    check_amounts(DEFAULT_COUNT, samples)
    from loomcore.language.encoder import RememberingEncoder, load_encoder
    from prediction.generator.evaluation.folds import read_folds
    from prediction.generator.evaluation.systems import evaluate_fold, summarise, summary_table

    encoder, scores = RememberingEncoder(load_encoder()), {}
    for one in read_folds(folds, _examples(corpus), fold or ()):
        note(f"Fold {one.name}: {', '.join(one.held_out)}")
        with tempfile.TemporaryDirectory() as scratch, progress_bar() as progress:
            folder = Path(keep or scratch, one.folder_name)
            scores[one.name] = evaluate_fold(one, folder, how, samples, encoder, progress)
    summary = summarise(scores)
    return say(json.dumps(summary)) if as_json else show_table(*summary_table(summary))


@app.command()
def cleanup(
    corpus: Corpus,
    folds: Folds,
    fold: Wanted = None,
    proscript: Annotated[Path | None, Option(metavar="FILE", help=PROSCRIPT_HELP)] = None,
    as_json: options.AsJson = False,
) -> None:
    """Score the relevance and order classifiers on scenarios that they weren't fitted on."""
    from loomcore.language.encoder import RememberingEncoder, load_encoder
    from prediction.generator.evaluation.classifiers import evaluate_classifiers, read_proscript
    from prediction.generator.evaluation.folds import read_folds

    examples, scripts = _examples(corpus), read_proscript(proscript) if proscript else []
    chosen, encoder = read_folds(folds, examples, fold or ()), RememberingEncoder(load_encoder())
    with progress_bar() as progress:
        accuracy = evaluate_classifiers(examples, chosen, scripts, encoder, progress)
    if as_json:
        return say(json.dumps(accuracy))
    rows = [(name.replace("_", " "), f"{value:.3f}") for name, value in accuracy.items()]
    return show_table(["Classifier", "Accuracy"], rows)


def _show_shares(analysis: "Analysis", title: str) -> None:
    from textmapping.entailment.labels import WordLabel, display_name

    columns = analysis.verb, analysis.participant
    words = (
        [display_name(label), *(f"{one[label]:.1%}" if label in one else "" for one in columns)]
        for label in WordLabel
        if any(label in one for one in columns)
    )
    show_table(["Word label", "Verbs", "Aligned participants"], words, title=title)
    say()
    clauses = ([display_name(label), f"{share:.1%}"] for label, share in analysis.clause.items())
    show_table(["Clause label", f"Of {counted(len(analysis.labelled), 'mention')}"], clauses)
    say()
    everyone = analysis.participant_with_unaligned
    additional, missing = everyone[WordLabel.ADDITIONAL], everyone[WordLabel.MISSING]
    say(f"Of all participants, {additional:.1%} are additional and {missing:.1%} are missing.")
    say(f"With one step an event, verb identity is {analysis.verb_identity_one_description:.1%}.")


def _examples(corpus: Path) -> "Examples":
    from acquisition.formats.reading import read_corpus
    from prediction.formats.step_lists import by_scenario

    return by_scenario(read_corpus([corpus]).sequences)
