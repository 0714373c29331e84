"""`evaluate mapping` and `evaluate entailment`: scores and label shares of mapped stories."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from acquisition.corpus.cleaning import printable
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.options import AsJson
from scriptloom.cli.stories import read_labelled
from scriptloom.cli.terminal import note, say, show_table

if TYPE_CHECKING:
    from textmapping.entailment.analysis import Analysis


def mapping(
    gold: Annotated[Path, Argument(help="Labelled stories, such as a folder of InScript files.")],
    mentions: Annotated[Path, Argument(help="The JSON Lines file that `map` wrote.")],
    as_json: AsJson = False,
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


def entailment(
    stories: Annotated[
        list[Path], Argument(help="Stories with typed events: InScript, or JSON Lines of mentions.")
    ],
    script: Annotated[Path, Option(metavar="FILE", help="The JSON file of their script.")],
    chart: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Also draw the shares in this file.")
    ] = None,
    as_json: AsJson = False,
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
        _show(analysis, title)


def _show(analysis: "Analysis", title: str) -> None:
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
