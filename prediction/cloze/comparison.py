"""Training several models on the same documents, and putting the same exam to each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from loomcore.messages.progress import part_of
from prediction.cloze.exam import Exam
from prediction.cloze.measures import ScoreEstimate
from prediction.predictors.interface import DEFAULT_SETUP, Setup
from prediction.predictors.registry import fit_predictor

Results = Mapping[str, Mapping[str, ScoreEstimate]]
"""The scores by model, and then by measure."""

TABLES = {
    "Narrative cloze": {
        "recall_at_25": "Recall at 25",
        "no_sentence_recall_at_25": "Without its sentence",
        "recall_at_1": "Recall at 1",
        "average_rank": "Average rank",
    },
    "Variants of the narrative cloze": {
        "next_recall_at_25": "Next, recall at 25",
        "partial_credit": "Partial credit",
        "adversarial": "Adversarial",
    },
    "Multiple choice": {"mcnc": "Next event", "mcnc_arguments": "With its nouns"},
    "Multiple choice in a row": {"mcns": "Sequence", "mcne": "Explanation"},
    "Sentences": {"story_cloze": "Story cloze", "bleu": "BLEU", "bleu_copy": "BLEU of copying"},
}
DECIMALS = {"average_rank": 0, "bleu": 2, "bleu_copy": 2}


def compare(names: Sequence[str], exam: Exam, setup: Setup = DEFAULT_SETUP) -> Results:
    results = {}
    for number, name in enumerate(names):
        progress = part_of(setup.progress, number / len(names), (number + 1) / len(names))
        model = fit_predictor(name, exam.train, replace(setup, progress=part_of(progress, 0, 0.6)))
        results[name] = exam.results(model, part_of(progress, 0.6, 1))
    return results


def results_json(results: Results) -> dict[str, dict[str, float]]:
    return {
        model: {
            f"{measure}{ending}": number
            for measure, estimate in estimates.items()
            for ending, number in zip(("", "_low", "_high", "_questions"), estimate, strict=True)
        }
        for model, estimates in results.items()
    }


def results_tables(results: Results) -> list[tuple[str, list[str], list[list[str]]]]:
    """Return each table's title, header and rows. Measures without a question are left out."""
    tables = []
    for title, columns in TABLES.items():
        if asked := [x for x in columns if all(x in found for found in results.values())]:
            rows = [[name, *(_cell(x, found[x]) for x in asked)] for name, found in results.items()]
            tables.append((title, ["Model", *(columns[measure] for measure in asked)], rows))
    return tables


def _cell(measure: str, estimate: ScoreEstimate) -> str:
    value, low, high = (f"{number:.{DECIMALS.get(measure, 3)}f}" for number in estimate[:3])
    return f"{value} ({low}-{high})"
