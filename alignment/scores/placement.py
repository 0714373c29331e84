"""Where a sequence's steps stand in a norm. Only the sequence itself holds text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.script.structure import Script
from loomcore.messages.refusal import Refusal

NO_EVENT, INTRUSION = "none", "intrusion"
MAX_CHOICES_LISTED = 40


class Placement(NamedTuple):
    """One step's events, by their ids. An intrusion has none."""

    event: str | None = None
    also: str | None = None
    is_intrusion: bool = False
    confidence: float | None = None
    """The probability that it is right. A person's placement has none."""
    is_echo: bool = False
    """Whether an earlier step of its sequence says nearly the same."""

    @property
    def events(self) -> list[str]:
        return [id for id in (self.event, self.also) if id is not None]

    @property
    def name(self) -> str:
        """How tables and forms write it."""
        return self.event or (INTRUSION if self.is_intrusion else NO_EVENT)

    @property
    def is_corrected(self) -> bool:
        return self.confidence is None

    def equals(self, other: "Placement") -> bool:
        return (self.name, self.also) == (other.name, other.also)


@dataclass(frozen=True, slots=True)
class PlacedSequence:
    record: SequenceRecord
    placements: tuple[Placement, ...]
    """One for each step."""
    in_norm: str | None = None
    """Its id in the norm, if it is one of the norm's own."""
    uncorrected: tuple[Placement, ...] = ()
    """The model's placements, once corrections have been applied."""

    @property
    def by_model(self) -> tuple[Placement, ...]:
        return self.uncorrected or self.placements

    def corrected(self, corrections: Mapping[StepKey, Placement]) -> "PlacedSequence":
        """Whoever moves a step to an event that is named already says that it is a repetition."""
        placements = (
            given._replace(is_echo=own.is_echo or given.event not in own.events)
            if (given := corrections.get(key))
            else own
            for key, own in self.by_step()
        )
        return replace(self, placements=tuple(placements), uncorrected=self.by_model)

    def by_step(self) -> Iterator[tuple[StepKey, Placement]]:
        keys = (StepKey(self.record.id, step.position) for step in self.record.steps)
        return zip(keys, self.placements, strict=True)


class Names:
    """Reads a placement as a person gives it: an event's id or label, "none" or "intrusion"."""

    def __init__(self, script: Script) -> None:
        self._ids = [event.id for event in script.events]
        self._meant: dict[str, list[str]] = {}
        for event in script.events:
            self._meant.setdefault(event.label.casefold(), []).append(event.id)
        # R saves an empty cell as NA.
        self._meant |= {"": [], "na": [], NO_EVENT: [], INTRUSION: []}
        self._meant |= {id.casefold(): [id] for id in self._ids}

    def placement(self, event: str, also: str = "") -> Placement:
        first, second = self._event(event), self._event(also)
        if first is None and second is not None:
            raise Refusal(f'A step with no event can\'t have the second event "{also}". Clear it.')
        is_intrusion = first is None and event.strip().casefold() == INTRUSION
        return Placement(first, None if second == first else second, is_intrusion)

    def _event(self, name: str) -> str | None:
        meant = [name] if name in self._ids else self._meant.get(name.strip().casefold())
        if meant is None:
            listed = ", ".join(self._ids[:MAX_CHOICES_LISTED])
            raise Refusal(
                f'The norm has no event "{name}". Give "{NO_EVENT}", "{INTRUSION}", or an '
                f"event's label or id, such as {listed}."
            )
        if len(meant) > 1:
            raise Refusal(f'Several events are called "{name}". Give an id: {", ".join(meant)}.')
        return meant[0] if meant else None
