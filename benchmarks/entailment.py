"""Repeats the analysis of Ostermann et al. (2018), and prints the tables as Markdown.

    python -m benchmarks.entailment [PART ...] [--chart FILE.svg]

SCRIPTLOOM_CORPORA names the folder that holds `bench/`.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Annotated

import typer

from alignment.formats.script_reading import read_script
from alignment.script.structure import Participant, Script
from benchmarks.corpora import DESCRIPT_GOLD, corpora_folder
from benchmarks.mapping_fitting import fit_stages, trial
from benchmarks.markdown import section
from loomcore.files.writing import write_file
from loomcore.language.encoder import load_encoder
from loomcore.messages.refusal import Refusal, unknown
from textmapping.entailment.analysis import (
    TITLES,
    Analysis,
    LabelledMention,
    analyse,
    draw_shares,
    panels,
    with_parses,
)
from textmapping.entailment.annotator import Annotator
from textmapping.entailment.evidence import Entailment
from textmapping.entailment.labels import CLASS_OF, ClauseLabel, display_name
from textmapping.entailment.patterns import read_steps
from textmapping.formats.reading import read_labelled_stories
from textmapping.mapping.knowledge import ScriptKnowledge
from textmapping.mapping.labels import clause_labels
from textmapping.mapping.mapper import Mapper
from textmapping.mapping.parameters import shipped_parameters
from textmapping.mapping.scoring import score_mapping
from textmapping.mapping.story_encoder import StoryEncoder
from textmapping.stories.mentions import MappedStory

STUDIED = ("cake", "bus", "tree")
# Table 1 and section 5.2. The paper gives its other shares only as a chart, or as "other".
PAPER = {
    "verb": {
        "identity": 0.58,
        "synonymy": 0.05,
        "hyponymy": 0.05,
        "phrasal_verb": 0.05,
        "inference": 0.13,
        "no_match": 0.07,
    },
    "participant": {
        "identity": 0.76,
        "synonymy": 0.06,
        "hyponymy": 0.05,
        "inference": 0.01,
        "no_match": 0.07,
    },
    "clause": {"identity": 0.38, "partial_entailment": 0.20},
}
PAPER_WITH_ONE_STEP = 0.269


@cache
def script_of(name: str) -> Script:
    return read_script(corpora_folder() / "bench" / name / "script.json")


@cache
def stories_in(name: str, folder: str) -> list[MappedStory]:
    return with_parses(read_labelled_stories([corpora_folder() / "bench" / name / folder]))


def stories_of(name: str) -> list[MappedStory]:
    return stories_in(name, "train") + stories_in(name, "test")


@cache
def analysis_of(name: str) -> Analysis:
    return analyse(Annotator(script_of(name)), stories_of(name))


def pooled(analyses: Iterable[Analysis]) -> Analysis:
    parts = list(analyses)
    labelled = [one for part in parts for one in part.labelled]
    return Analysis(labelled, sum(part.skipped for part in parts))


def shares() -> str:
    whole = pooled(map(analysis_of, STUDIED))
    columns = [whole, *map(analysis_of, STUDIED)]
    rows = [
        [
            f"{TITLES[part]}: {display_name(label).lower()}",
            _percent(PAPER[part].get(label)),
            *(_percent(panels(one)[part][label]) for one in columns),
        ]
        for part in TITLES
        for label in panels(whole)[part]
    ]
    with_one = [PAPER_WITH_ONE_STEP, *(one.verb_identity_one_description for one in columns)]
    rows.append(["Verbs: identity with one step an event", *map(_percent, with_one)])
    method = (
        f"{len(whole.labelled):,} mentions with InScript's event types and chains. Another "
        f"{whole.skipped:,} have a type that the gold paraphrase sets lack."
    )
    return section("Label shares", method, ["Label", "Paper", "All", *STUDIED], rows)


def partial_entailment() -> str:
    derived = pooled(map(analysis_of, STUDIED))
    typed = pooled(analyse(Annotator(_with_gold_types(name)), stories_of(name)) for name in STUDIED)
    both = derived, typed
    causes = [Counter(_cause(one.entailment) for one in each.labelled) for each in both]
    rows = [
        ["Participants: identity", *(one.participant["identity"] for one in both)],
        ["Participants: inference", *(one.participant["inference"] for one in both)],
        ["Clauses: identity", *(one.clause["identity"] for one in both)],
        ["Clauses: partial entailment", *(one.clause["partial_entailment"] for one in both)],
        *(
            [f"... {cause}", *(one[cause] / one.total() for one in causes)]
            for cause in sorted(filter(None, causes[0]))
        ),
    ]
    method = (
        "The paper's authors gave each noun of the steps one of InScript's participant types. The "
        "last column comes close to that: a noun takes its commonest type in the `train/` stories."
    )
    header = ["Share", "Derived participants", "InScript's types"]
    cells = [[str(name), *map(_percent, figures)] for name, *figures in rows]
    return section("What makes a clause partial", method, header, cells)


def _cause(entailment: Entailment) -> str | None:
    if entailment.clause != ClauseLabel.PARTIAL_ENTAILMENT:
        return None
    if CLASS_OF[entailment.verb.label] == entailment.clause:
        return "by the verb"
    if any(CLASS_OF[pair.label] == entailment.clause for pair in entailment.participants):
        return "else by a participant"
    return "else by the two entailments together"


def _with_gold_types(name: str) -> Script:
    types = defaultdict[str, Counter[str]](Counter)
    for story in stories_in(name, "train"):
        for mention in story.participants:
            if mention.type and story.parse:
                types[story.parse.tokens_in(mention.start, mention.end)[-1].lemma][
                    mention.type
                ] += 1
    script = script_of(name)
    steps = read_steps(step.text for event in script.events for step in event.descriptions)
    used = {one.noun for frames in steps.values() for frame in frames for one in frame.fillers}
    nouns = defaultdict[str, list[str]](list)
    for noun in sorted(types.keys() & used):
        nouns[types[noun].most_common(1)[0][0]].append(noun)
    participants = (Participant(kind, kind, tuple(nouns[kind])) for kind in nouns)
    return replace(script, participants=tuple(participants))


def accuracy() -> str:
    right = defaultdict[str, list[bool]](list)
    for name, mapped in _mapped_leaving_out().items():
        for one in analysis_of(name).labelled:
            right[one.entailment.clause].append(_is_typed_right(one, mapped[one.story.story.id]))
    right["all"] = [one for results in right.values() for one in results]
    rows = [
        [display_name(label), len(right[label]), fmean(right[label])]
        for label in (*ClauseLabel, "all")
    ]
    method = (
        "`event_typing` from raw text and the script alone, with the mapper's parameters fitted on "
        "the other four scenarios' `train/` stories. The classes are ours, given the gold type."
    )
    header = ["Clause label", "Mentions", "Accuracy"]
    return section("Mapping accuracy for each entailment class", method, header, rows)


def _mapped_leaving_out() -> dict[str, dict[str, MappedStory]]:
    encoder, trials, encoded, mapped = StoryEncoder(load_encoder()), {}, {}, {}
    for name in DESCRIPT_GOLD:
        script, train = script_of(name), stories_in(name, "train")
        stories = stories_of(name) if name in STUDIED else train
        encoded[name] = list(encoder.encode_stories(one.story for one in stories))
        pairs = zip(encoded[name][: len(train)], train, strict=True)
        labelled = [(story, clause_labels(story, gold)) for story, gold in pairs]
        trials[name] = trial(ScriptKnowledge(script, script.events, encoder), labelled)
    for name in STUDIED:
        # With no labelled stories, the mapper's events rest on `with_script` alone.
        stages = fit_stages([[trials[other]] for other in trials if other != name])
        parameters = shipped_parameters()._replace(with_script=stages)
        mapper = Mapper(script_of(name), encoder, entailment=False, parameters=parameters)
        mapped[name] = {one.story.id: one for one in map(mapper.map_encoded, encoded[name])}
    return mapped


def _is_typed_right(gold: LabelledMention, mapped: MappedStory) -> bool:
    alone = replace(gold.story, events=(gold.mention,), participants=())
    return score_mapping([mapped], [alone]).event_typing == 1


def speed() -> str:
    Annotator(script_of(DESCRIPT_GOLD[-1]))
    rows = []
    for name in STUDIED:
        script, stories = script_of(name), stories_of(name)
        start = time.process_time()
        annotator = Annotator(script)
        building = time.process_time() - start
        first, again = _seconds(annotator, stories), _seconds(annotator, stories)
        rows.append([name, len(stories), building, sum(first), 1000 * median(again)])
    method = "CPU time, with the parser and WordNet loaded and the stories parsed."
    header = ["Scenario", "Stories", "Patterns (s)", "All stories (s)", "A story again (ms)"]
    return section("Speed", method, header, rows)


def _seconds(annotator: Annotator, stories: Sequence[MappedStory]) -> list[float]:
    seconds = []
    for story in stories:
        start = time.process_time()
        annotator.annotate(story)
        seconds.append(time.process_time() - start)
    return seconds


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


# Speed comes first, while WordNet's entries for these scenarios are still unread.
PARTS: dict[str, Callable[[], str]] = {
    "speed": speed,
    "shares": shares,
    "partial": partial_entailment,
    "accuracy": accuracy,
}


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}. Default: all.")
    ] = None,
    chart: Annotated[Path | None, typer.Option(help="Draw the shares in this SVG file.")] = None,
) -> None:
    """Repeat the entailment paper's analysis on cake, bus and tree."""
    try:
        for part in set(parts or ()) - set(PARTS):
            raise unknown("part", part, PARTS)
        for part in (part for part in PARTS if not parts or part in parts):
            print(PARTS[part](), flush=True)
        if chart:
            title = "Entailment labels: baking a cake, riding on a bus and planting a tree"
            write_file(chart, draw_shares(pooled(map(analysis_of, STUDIED)), title, PAPER))
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal


if __name__ == "__main__":
    typer.run(main)
