"""The types that mentions can have in one version of a script, and what earlier types became."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from alignment.script.structure import Event, Script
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
        return _follow(event, self.heirs, self.labels["events"])

    def choices(self, layer: Layer, imported: Iterable[str]) -> dict[str, str]:
        """Lists the script's types with their labels, then the imported names that it lacks."""
        others = set(imported) - {*self.labels[layer], *self.names[layer].values()}
        return self.labels[layer] | {name: name for name in sorted(others)}

    def stamped(self, statement: Statement, version: int | None = None) -> Statement:
        """Records in a new statement which version its author saw, by default this one."""
        if not isinstance(statement, Labelled | Compared) or statement.type is None:
            return statement
        name = self.present(statement.type)
        imported = name not in self.labels[_layer_of(statement)]
        stamp = {"type": name, "version": version or self.number, "imported": imported}
        return statement.model_copy(update=stamp)

    def translated(self, statements: Iterable[Statement]) -> Iterator[Statement]:
        """Restates them in these types. One whose type has gone rests until that comes back."""
        for statement in statements:
            if not isinstance(statement, Labelled | Compared) or statement.type is None:
                yield statement
                continue
            layer, name = _layer_of(statement), self.present(statement.type)
            if name not in self.labels[layer]:
                if statement.imported:
                    name = self.named(layer, name) or name
                elif heir := self._participant_heir(name, statement.version):
                    name = heir
                else:
                    continue
            update = {"type": name}
            former = self.changed_since(statement.version).get((layer, statement.type))
            if former and isinstance(statement, Labelled):
                update["former_label"] = former
            yield statement.model_copy(update=update)

    @cached_property
    def changed_since(self) -> Callable[[int | None], FormerLabels]:
        """Finds the types of a version that now say something else, with their labels of then."""
        return cache(self._changed_since)

    def events_added_since(self, number: int | None) -> set[str]:
        earlier = self._earlier(number)
        return set(self.labels["events"]) - {x.id for x in earlier.events} if earlier else set()

    def _changed_since(self, number: int | None) -> FormerLabels:
        if not (self.script and (earlier := self._earlier(number))):
            return {}
        events = self._changed_events(earlier, self.script)
        return dict([*events, *_changed_participants(earlier, self.script)])

    def _changed_events(
        self, earlier: Script, script: Script
    ) -> Iterator[tuple[tuple[Layer, str], str]]:
        before, now = ({event.id: event for event in one.events} for one in (earlier, script))
        # An upgraded statement may name an event that was merged before its version.
        for id in {*before, *self.heirs}:
            event, heir = before.get(_follow(id, self.heirs, before)), now.get(self.present(id))
            if event and heir:
                # A reviewer who merges two events says that they mean the same.
                chosen = _follow(event.id, self.reviewers_merges, now)
                target = before.get(chosen) or now.get(chosen, event)
                if all(_says_otherwise(x, heir, script.scenario) for x in (event, target)):
                    yield ("events", id), event.label

    def _participant_heir(self, id: str, number: int | None) -> str | None:
        """A participant that has gone lives on in the one that took its first noun."""
        if not (self.script and (earlier := self._earlier(number))):
            return None
        noun = {noun for one in earlier.participants if one.id == id for noun in one.nouns[:1]}
        return next((one.id for one in self.script.participants if noun & {*one.nouns}), None)

    def _earlier(self, number: int | None) -> Script | None:
        return self.script_at(number) if number and number != self.number else None


def _says_otherwise(event: Event, heir: Event, scenario: str) -> bool:
    """A reviewer who renames an event says that it means the same, unless its label's step left."""
    if heir.id == event.id and None in (event.label_source, heir.label_source):
        return event.label_source not in (None, *heir.keys)
    telling_nothing = {*DETERMINERS, "all", *folded_words(scenario)}
    differing = set(folded_words(event.label)) ^ set(folded_words(heir.label))
    return bool(differing - telling_nothing)


def _follow(event: str, heirs: Mapping[str, str], until: Container[str]) -> str:
    seen = set()
    while event not in until and event in heirs and event not in seen:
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
