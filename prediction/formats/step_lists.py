"""Sequences as plain lists of step texts, which the generator and the clean-up work on."""

from collections.abc import Iterable, Mapping, Sequence

from acquisition.corpus.cleaning import clean_name
from acquisition.corpus.identity import text_digest
from acquisition.corpus.records import MODEL_WRITTEN, SequenceRecord, StepRecord, is_model_written
from loomcore.messages.refusal import Place
from textmapping.stories.english import english_only, foreign_language, refuse_foreign

OWN_MODEL = "Drafting without a chat model"

Steps = tuple[str, ...]
Examples = Mapping[str, Sequence[Steps]]
"""The sequences to learn from, by scenario."""


def scenario_name(given: str) -> str:
    return clean_name(given, "name", Place("The scenario"))


def english_name(given: str) -> str:
    """The name of a scenario for the fine-tuned generator, whose clean-up knows only English."""
    name = scenario_name(given)
    refuse_foreign(OWN_MODEL, f'the scenario "{name}"', foreign_language(name))
    return name


def by_scenario(sequences: Iterable[SequenceRecord]) -> dict[str, list[Steps]]:
    """Group the English sequences by scenario. No model should learn from a model's."""
    examples: dict[str, list[Steps]] = {}
    peoples = (one for one in sequences if one.steps and not is_model_written(one.id))
    for one in english_only("Learning from sequences", peoples):
        examples.setdefault(one.scenario, []).append(tuple(step.text for step in one.steps))
    return examples


def as_record(scenario: str, sequence_id: str, steps: Steps) -> SequenceRecord:
    numbered = tuple(StepRecord(position, text) for position, text in enumerate(steps, start=1))
    return SequenceRecord(scenario, sequence_id, numbered, sequence_id)


def as_records(scenario: str, sequences: Iterable[Steps], prefix: str = "") -> list[SequenceRecord]:
    return [as_record(scenario, f"{prefix}{n}", x) for n, x in enumerate(sequences, start=1)]


def model_written(scenario: str, sequences: Iterable[Steps]) -> list[SequenceRecord]:
    """Make records whose ids follow from their steps, so that those of two drafts can't clash."""
    named = {f"{MODEL_WRITTEN}-{text_digest(repr(x))[:8]}": x for x in sequences if x}
    return [as_record(scenario, sequence_id, steps) for sequence_id, steps in named.items()]
