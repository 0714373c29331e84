"""The types that mentions can have in one version of a script, and what earlier types became."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from alignment.script.structure import Script
from loomcore.language.words import DETERMINERS, folded_words, split_words
from textmapping.corrections.statements import Compared, Labelled, Statement
from textmapping.stories.mentions import LAYERS, PROTAGONIST, Layer

FormerLabels = Mapping[tuple[Layer, str], str]


def as_name(label: str) -> str:
    """Writes a label as InScript writes its types: "preheat_oven"."""
    return "_".join(split_words(label.lower()))


@dataclass(frozen=True)
class MentionTypes:
    """A version's events and participants. An unmapped story has no script, and so no types."""

    script: Script | None = None
    heirs: Mapping[str, str] = field(default_factory=dict)
    """For each event that an earlier version had, the one that it was merged into."""
    reviewers_merges: Mapping[str, str] = field(default_factory=dict)
    """The part of `heirs` that reviewers chose, as opposed to a realignment."""
    number: int | None = None
    script_at: Callable[[int], Script | None] = lambda number: None
    """Loads the version with this number."""

    @cached_property
    def labels(self) -> dict[Layer, dict[str, str]]:
        if not self.script:
            return {layer: {} for layer in LAYERS}
        participants = {one.id: one.label for one in self.script.participants}
        return {
            "events": {one.id: one.label for one in self.script.events},
            "participants": {PROTAGONIST: PROTAGONIST} | participants,
        }

    @cached_property
    def names(self) -> dict[Layer, dict[str, str]]:
        """Gives each type's id a name that no other has. InScript keeps "other" for itself."""
        names: dict[Layer, dict[str, str]] = {layer: {} for layer in LAYERS}
        for layer, known in names.items():
            for id, label in self.labels[layer].items():
                is_free = (name := as_name(label)) not in ("", "other", *known.values())
                known[id] = name if is_free else f"{name}-{id}"
        return names

    def named(self, layer: Layer, name: str | None) -> str | None:
        """Finds the id of the type that an imported name means, if the script has it."""
        return next((id for id, own in self.names[layer].items() if own == name), None)

    def present(self, event: str) -> str:
        """Follows an earlier version's event through its merges."""
        return self._follow(event, self.heirs)

    def choices(self, layer: Layer, imported: Iterable[str]) -> dict[str, str]:
        """Lists the script's types with their labels, then the imported names that it lacks."""
        others = set(imported) - {*self.labels[layer], *self.names[layer].values()}
        return self.labels[layer] | {name: name for name in sorted(others)}

    def stamped(self, statement: Statement) -> Statement:
        """Records in a new statement that its author chose among these types."""
        if not isinstance(statement, Labelled | Compared) or statement.type is None:
            return statement
        name = self.present(statement.type)
        imported = name not in self.labels[_layer_of(statement)]
        stamp = {"type": name, "version": self.number, "imported": imported}
        return statement.model_copy(update=stamp)

    def translated(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        """Restates them in these types. One whose type has gone rests until that comes back."""
        for statement in statements:
            if not isinstance(statement, Labelled | Compared) or statement.type is None:
                yield statement
                continue
            layer, name = _layer_of(statement), self.present(statement.type)
            if name not in self.labels[layer] and not statement.imported:
                continue
            same = name if name in self.labels[layer] else self.named(layer, name)
            update = {"type": same or name}
            former = self.changed_since(statement.version).get((layer, statement.type))
            if former and isinstance(statement, Labelled):
                update["former_label"] = former
            yield statement.model_copy(update=update)

    @cached_property
    def changed_since(self) -> Callable[[int | None], FormerLabels]:
        """Finds the types of a version that now say something else, with their labels of then."""
        return cache(self._changed_since)

    def _changed_since(self, number: int | None) -> FormerLabels:
        earlier = self.script_at(number) if number and number != self.number else None
        if not (earlier and self.script):
            return {}
        events = self._changed_events(earlier, self.script)
        return dict([*events, *_changed_participants(earlier, self.script)])

    def _changed_events(
        self, earlier: Script, script: Script
    ) -> Iterator[tuple[tuple[Layer, str], str]]:
        """A reviewer who merges or renames events says that they still mean the same."""
        before, now = ({event.id: event for event in one.events} for one in (earlier, script))
        telling_nothing = {*DETERMINERS, "all", *folded_words(script.scenario)}
        for event in earlier.events:
            if not (heir := now.get(self.present(event.id))):
                continue
            chosen = self._follow(event.id, self.reviewers_merges)
            if chosen == heir.id and (heir.label_source is None or chosen not in before):
                continue
            present, *known = (
                set(folded_words(one.label)) - telling_nothing
                for one in (heir, event, before.get(chosen, event))
            )
            if present not in known:
                yield ("events", event.id), event.label

    def _follow(self, event: str, heirs: Mapping[str, str]) -> str:
        seen = set()
        while event not in self.labels["events"] and event in heirs and event not in seen:
            seen.add(event)
            event = heirs[event]
        return event


def _changed_participants(
    earlier: Script, script: Script
) -> Iterator[tuple[tuple[Layer, str], str]]:
    """A participant says the same while it keeps its label or its first noun."""
    now = {one.id: {one.label, *one.nouns} for one in script.participants}
    for one in earlier.participants:
        if one.id in now and now[one.id].isdisjoint([one.label, *one.nouns[:1]]):
            yield ("participants", one.id), one.label


def _layer_of(statement: Labelled | Compared) -> Layer:
    return statement.layer if isinstance(statement, Labelled) else "events"
