"""Reading sequences, inducing scripts and mapping stories, with no stored project."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from acquisition.corpus.cleaning import clean_step, name_key
from acquisition.corpus.contents import SequenceDraft
from acquisition.corpus.language_tags import chosen_tag
from acquisition.corpus.records import LinkRecord, SequenceRecord, StepRecord
from acquisition.formats.reading import ReadOptions, read_corpus
from alignment.induction.pipeline import induce_script
from alignment.script.constraints import Constraint
from alignment.script.structure import Script
from loomcore.files.frames import is_frame
from loomcore.language.encoder import Encoder, load_encoder
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Place, Refusal
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

if TYPE_CHECKING:
    from pandas import DataFrame

    from loomcore.chat.asking import Chat
    from textmapping.mapping.mapper import Mapper

FilePath = str | os.PathLike[str]

UNNAMED = "scenario"


def read_sequences(
    *paths: "FilePath | DataFrame",
    scenario: str | None = None,
    columns: Mapping[str, str] | None = None,
    variables: Sequence[str] = (),
    encoding: str | None = None,
    consent_values: Sequence[str] = (),
) -> list[SequenceRecord]:
    """Read the sequences in files, folders, zip archives or DataFrames.

    `columns` gives roles by title, and `variables` names the columns to keep.
    """
    reading = ReadOptions(scenario, columns or {}, False, encoding, consent_values, variables)
    if all(map(is_frame, paths)):
        reading.unnamed_scenario = UNNAMED
    return read_corpus(paths, reading).sequences


def read_links(*paths: FilePath, scenario: str | None = None) -> list[LinkRecord]:
    """Read the crowd links in files, folders or zip archives."""
    return [link for found in read_corpus(paths, scenario).scenarios for link in found.links]


def induce(
    sequences: "Iterable[SequenceRecord | Iterable[str]] | DataFrame",
    scenario: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    method: str = "default",
    granularity: float = 1.0,
    links: Sequence[LinkRecord] = (),
    constraints: Sequence[Constraint] = (),
    language: str | None = None,
    encoder: Encoder | str | None = None,
) -> Script:
    """Induce the script of one scenario. In a notebook, the result draws itself.

    Each sequence is a list of steps, or a record from `read_sequences`. Lists are numbered from 1,
    and `scenario` names their script. `encoder` is a hub name, a folder or your own `Encoder`.
    The default method adapts the default encoder to steps, and takes any other as it is.
    `language` is a tag such as "de", or "mul" for several. By default it is detected.
    A DataFrame is read as `read_sequences` reads it, with `scenario` and `columns`.
    """
    if is_frame(sequences):
        sequences = read_sequences(sequences, scenario=scenario, columns=columns)
    elif columns:
        raise Refusal("`columns` is for a DataFrame. Give it to `read_sequences`.")
    records = [as_record(one, scenario or UNNAMED, n) for n, one in enumerate(sequences, start=1)]
    names = {name_key(record.scenario): record.scenario for record in records}
    if len(names) > 1:
        listed = ", ".join(f'"{name}"' for name in names.values())
        raise Refusal(f"The sequences are of several scenarios: {listed}. Pass one at a time.")
    if repeated := [name for name, n in Counter(record.id for record in records).items() if n > 1]:
        raise Refusal(f'Two sequences have the id "{repeated[0]}". Read their files in one call.')
    return induce_script(
        records,
        _encoder(encoder),
        method=method,
        granularity=granularity,
        links=[link for link in links if name_key(link.scenario) in names],
        constraints=constraints,
        language=chosen_tag(language),
    )


def map_stories(
    stories: Iterable[StoryRecord | str],
    script: Script,
    *,
    train: Sequence[MappedStory] = (),
    encoder: Encoder | str | None = None,
    chat: "Chat | None" = None,
) -> list[MappedStory]:
    """Find each story's mentions of the script's events and participants, with entailment labels.

    `train` takes stories from `read_labelled_stories`. To map many times, keep a `Mapper`.
    With `chat`, a chat model decides the most doubtful event mentions, a third at most. A story
    that isn't in English is named on standard error, and comes back with no mentions.
    """
    from textmapping.formats.reading import check_story
    from textmapping.mapping.mapper import Mapper

    numbered = enumerate([stories] if isinstance(stories, str) else stories, start=1)
    given = [StoryRecord(str(n), one) if isinstance(one, str) else one for n, one in numbered]
    for story in given:
        check_story(story, Place(f"Story {story.id}"))
    mapped = list((mapper := Mapper(script, _encoder(encoder), train)).map_all(given))
    return labelled_by_model(mapped, [mapper], chat) if chat else mapped


def labelled_by_model(
    mapped: Sequence[MappedStory],
    mappers: Iterable["Mapper"],
    chat: "Chat",
    report: Progress = no_progress,
) -> list[MappedStory]:
    """Have a chat model decide the doubtful mentions of the stories that these mappers mapped."""
    from textmapping.corrections.chat.labelling import Target, with_model_labels
    from textmapping.corrections.chat.outline import Outline

    def target(mapper: "Mapper") -> Target:
        annotate = mapper.annotator.annotate if mapper.with_entailment else None
        return Target(Outline(mapper.script, mapper.events), annotate)

    return with_model_labels(mapped, {x.script.scenario: target(x) for x in mappers}, chat, report)


def as_record(sequence: Any, scenario: str, number: int) -> SequenceRecord:
    """Check a list of steps, and make it a record with this number as its id."""
    if isinstance(sequence, SequenceRecord):
        return sequence
    place = Place(f"Sequence {number}")
    if isinstance(sequence, str | dict) or not isinstance(sequence, Iterable):
        raise place.refusal(f"It is a {type(sequence).__name__}. Give a list of steps.")
    draft = SequenceDraft(scenario, str(number), str(number), is_verbatim=True)
    for position, step in enumerate(sequence, start=1):
        if not isinstance(step, str):
            raise place.refusal(f"Step {position} is {step!r}. Give each step as a string.")
        if text := clean_step(step, place):
            draft.add(StepRecord(position, text), place)
    return draft.finish()


def _encoder(encoder: Encoder | str | None) -> Encoder:
    return load_encoder(encoder) if encoder is None or isinstance(encoder, str) else encoder
