"""The labels of words and of clauses, and how the first compose into the second."""

from collections.abc import Iterable
from enum import StrEnum


class WordLabel(StrEnum):
    """How the story's word relates to the pattern's. The closest come first."""

    IDENTITY = "identity"
    DIATHESIS = "diathesis"
    PHRASAL_VERB = "phrasal_verb"
    SYNONYMY = "synonymy"
    HYPONYMY = "hyponymy"
    """The story's word is the more specific."""
    INSTANCE = "instance"
    HYPERNYMY = "hypernymy"
    INCORPORATION = "incorporation"
    MERONYMY = "meronymy"
    """The story's word names a part."""
    HOLONYMY = "holonymy"
    CO_HYPONYMY = "co_hyponymy"
    INFERENCE = "inference"
    NO_MATCH = "no_match"
    ADDITIONAL = "additional"
    MISSING = "missing"


class ClauseLabel(StrEnum):
    """How the clause relates to the pattern, strongest first. The two entailments are equal."""

    IDENTITY = "identity"
    EQUALITY = "equality"
    ENTAILMENT = "entailment"
    REVERSE_ENTAILMENT = "reverse_entailment"
    PARTIAL_ENTAILMENT = "partial_entailment"
    NON_ENTAILMENT = "non_entailment"


def _labels(names: str) -> tuple[WordLabel, ...]:
    return tuple(map(WordLabel, names.split()))


VERB_LABELS = _labels(
    "identity synonymy hyponymy hypernymy incorporation diathesis phrasal_verb inference no_match"
)
ALIGNED_LABELS = _labels(
    "identity synonymy hyponymy hypernymy meronymy holonymy co_hyponymy instance inference no_match"
)
"""The labels of a participant that stands both in the story's clause and in the pattern."""
PARTICIPANT_LABELS = (*ALIGNED_LABELS, WordLabel.ADDITIONAL, WordLabel.MISSING)

# The paper's Figure 6.
CLASS_OF = {
    label: clause
    for clause, names in {
        ClauseLabel.IDENTITY: "identity",
        ClauseLabel.EQUALITY: "synonymy phrasal_verb diathesis",
        ClauseLabel.ENTAILMENT: "hyponymy instance additional",
        ClauseLabel.REVERSE_ENTAILMENT: "hypernymy missing",
        ClauseLabel.PARTIAL_ENTAILMENT: "inference incorporation meronymy holonymy co_hyponymy",
        ClauseLabel.NON_ENTAILMENT: "no_match",
    }.items()
    for label in _labels(names)
}
DISTANCE = {label: place for place, label in enumerate(WordLabel)}
WEAKNESS = {label: place for place, label in enumerate(ClauseLabel)}


def compose(labels: Iterable[WordLabel]) -> ClauseLabel:
    """The clause's label: the weakest class wins, and both entailments make partial (Figure 7)."""
    classes = {CLASS_OF[label] for label in labels}
    if {ClauseLabel.ENTAILMENT, ClauseLabel.REVERSE_ENTAILMENT} <= classes:
        classes.add(ClauseLabel.PARTIAL_ENTAILMENT)
    return max(classes, key=WEAKNESS.__getitem__, default=ClauseLabel.IDENTITY)


def display_name(label: str) -> str:
    """The label as prose spells it: "Co-hyponymy", "Phrasal verb"."""
    return label.replace("_", "-" if label.startswith(("co_", "non_")) else " ").capitalize()
