"""The types that mentions can have in one version of a script."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from alignment.script.structure import Script
from loomcore.language.words import split_words
from textmapping.corrections.statements import Compared, Labelled, Statement
from textmapping.stories.mentions import LAYERS, PROTAGONIST, Layer, MappedStory


def as_name(label: str) -> str:
    """As InScript writes its types: "preheat_oven"."""
    return "_".join(split_words(label.lower()))


@dataclass(frozen=True)
class Types:
    script: Script | None = None
    heirs: Mapping[str, str] = field(default_factory=dict)
    """For each event that an earlier version had, the one that it was merged into."""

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
        """By id, a name of its own for each type. InScript keeps "other" for itself."""
        names: dict[Layer, dict[str, str]] = {layer: {} for layer in LAYERS}
        for layer, known in names.items():
            for id, label in self.labels[layer].items():
                is_free = (name := as_name(label)) not in ("", "other", *known.values())
                known[id] = name if is_free else f"{name}-{id}"
        return names

    def named(self, layer: Layer, name: str | None) -> str | None:
        """The id of the type that an imported label means, if the script has it."""
        return next((id for id, own in self.names[layer].items() if own == name), None)

    def present(self, event: str) -> str:
        seen = set()
        while event not in self.labels["events"] and event in self.heirs and event not in seen:
            seen.add(event)
            event = self.heirs[event]
        return event

    def choices(self, layer: Layer, stories: Iterable[MappedStory]) -> dict[str, str]:
        """The script's types, then any others that these stories' labels bring."""
        own = {one.type for story in stories for one in getattr(story, layer) if one.type}
        others = own - {*self.labels[layer], *self.names[layer].values()}
        return self.labels[layer] | {name: name for name in sorted(others)}

    def translated(
        self, statements: Iterable[Statement], known: Mapping[Layer, Container[str]]
    ) -> Iterator[Statement]:
        """One that names a type which has gone is passed over, until that type comes back."""
        for statement in statements:
            if not isinstance(statement, Labelled | Compared) or statement.type is None:
                yield statement
                continue
            layer: Layer = statement.layer if isinstance(statement, Labelled) else "events"
            name = self.present(statement.type)
            name = name if name in known[layer] else self.named(layer, name) or name
            if name in known[layer]:
                yield statement.model_copy(update={"type": name})
