"""Pairing the labels that two people gave to the same mentions of a story."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from textmapping.corrections.statements import Compared, Labelled, Removed, Statement, clash
from textmapping.stories.mentions import LAYERS, Layer, Span

NO_MENTION = "no mention"
WORDS = "words"

Said = TypeVar("Said", bound=Labelled | Removed | Compared)


class LabelPair(NamedTuple):
    subject: str
    """This is a layer, or WORDS for an entailment label."""
    span: Span
    labels: tuple[str, str]


def paired_labels(first: Sequence[Statement], second: Sequence[Statement]) -> Iterator[LabelPair]:
    """Pairs each person's last word on a mention. A label that they withdrew doesn't count."""
    for layer in LAYERS:
        for one, other in _matches(layer, _last_labels(first, layer), _last_labels(second, layer)):
            if _is_comparable(one, other):
                yield LabelPair(layer, one.span, (_label_of(one), _label_of(other)))
    for ours, theirs in _matches("events", _last_comparisons(first), _last_comparisons(second)):
        for word in _shared_words(ours, theirs):
            yield LabelPair(WORDS, ours.span, (ours.labels[word], theirs.labels[word]))


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """Gives None where only one label was ever used, since chance then explains everything."""
    from sklearn.metrics import cohen_kappa_score

    if len({label for pair in pairs for label in pair}) < 2:
        return None
    return float(cohen_kappa_score(*zip(*pairs, strict=True)))


def _last_labels(statements: Sequence[Statement], layer: Layer) -> list[Labelled | Removed]:
    labels: dict[Span, Labelled | Removed] = {}
    removed: set[Span] = set()
    for one in statements:
        if isinstance(one, Labelled | Removed) and one.layer == layer:
            labels[one.span] = one
            if isinstance(one, Removed):
                removed.add(one.span)
                continue
            overruled = {span for span in removed if clash(layer, span, one.span)}
            removed -= overruled
            for span in {*overruled, one.was or one.span} - {one.span}:
                labels.pop(span, None)
    return list(labels.values())


def _last_comparisons(statements: Sequence[Statement]) -> list[Compared]:
    """Gives one statement a mention, which holds all its word labels for the last pattern."""
    kept: list[Compared] = []
    for one in statements:
        if isinstance(one, Compared):
            earlier = [x for x in kept if clash("events", x.span, one.span)]
            labels = {word: x.labels[word] for x in earlier for word in _same_words(x, one)}
            kept = [x for x in kept if x not in earlier]
            kept.append(one.model_copy(update={"labels": labels | one.labels}))
        elif isinstance(one, Labelled | Removed) and one.layer == "events":
            kept = [x for x in kept if not _withdraws(one, x)]
    return kept


def _withdraws(later: Labelled | Removed, compared: Compared) -> bool:
    if clash("events", later.span, compared.span):
        return isinstance(later, Removed) or later.type != compared.type
    return isinstance(later, Labelled) and later.was == compared.span


def _matches(layer: Layer, ours: list[Said], theirs: list[Said]) -> Iterator[tuple[Said, Said]]:
    """Matches equal spans first, and then those that the two people have sized differently."""
    left = {one.span: one for one in theirs}
    exact = {one.span: left.pop(one.span) for one in ours if one.span in left}
    for one in ours:
        if one.span in exact:
            yield one, exact[one.span]
        elif near := next((span for span in left if clash(layer, span, one.span)), None):
            yield one, left.pop(near)


def _is_comparable(one: Labelled | Removed, other: Labelled | Removed) -> bool:
    """A type that changed its meaning between the two people's versions can't be compared."""
    typed = [x for x in (one, other) if isinstance(x, Labelled) and x.type]
    return len({x.version for x in typed}) < 2 or not any(x.former_label for x in typed)


def _label_of(said: Labelled | Removed) -> str:
    return NO_MENTION if isinstance(said, Removed) else said.type or said.kind.value


def _shared_words(ours: Compared, theirs: Compared) -> list[str]:
    return [word for word in _same_words(ours, theirs) if word in theirs.labels]


def _same_words(one: Compared, other: Compared) -> list[str]:
    """Lists the pairs of words that `one` labels and that `other` had before it too."""
    if (one.type, one.pattern) != (other.type, other.pattern):
        return []
    if not (one.words and other.words):
        return list(one.labels)
    return [word for word in one.labels if one.words.get(word) == other.words.get(word)]
