"""A script's norms, with all that is known of its people, as tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple

from acquisition.corpus.records import is_model_written
from acquisition.corpus.variables import Variables, named, only, rare_value_warnings
from alignment.norms import tables
from alignment.norms.comparison import Comparison, compare
from alignment.norms.comparison_tables import comparison_tables
from alignment.norms.groups import divide
from alignment.norms.observations import Observations
from alignment.norms.ratings import Ratings
from alignment.norms.summary import Summary, summarise
from alignment.script.structure import Script
from loomcore.files.tidy import TidyTable
from loomcore.language.arrays import one_thread
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted

WRITTEN_BY, PEOPLE, MODEL = "authorship", "people", "model samples"
"""The variable that a script has if it holds both people's sequences and a model's."""


def with_origins(script: Script, variables: Variables) -> Variables:
    """The variables of the script's own sequences, and `WRITTEN_BY` where it tells them apart."""
    own = {id: variables[id] for id in script.sequence_ids if id in variables}
    origins = {id: MODEL if is_model_written(id) else PEOPLE for id in script.sequence_ids}
    if len(set(origins.values())) < 2:
        return own
    return {id: {WRITTEN_BY: origin, **own.get(id, {})} for id, origin in origins.items()}


class Corrections(NamedTuple):
    """What people have decided about a script."""

    decisions: int
    steps: int
    """How many steps have their event by a decision."""


@dataclass(frozen=True)
class ScriptNorms:
    """Each part is worked out when it is first asked for."""

    script: Script
    given_variables: Variables = field(default_factory=dict)
    writers: Mapping[str, str] = field(default_factory=dict)
    """The same key for the sequences that one person wrote."""
    by: str | None = None
    """The variable whose groups are compared."""
    stability: Mapping[str, float] | None = None
    resamples: int = 0
    ratings: Sequence[Ratings] = ()
    corrections: Corrections | None = None
    """A file doesn't tell."""
    notes: Sequence[str] = ()
    """What was left out of the input."""

    def __post_init__(self) -> None:
        if not (self.script.events and self.script.sequence_ids):
            raise Refusal(
                f'The script of "{self.script.scenario}" has no events with steps, so it has no '
                "norms. Align more sequences."
            )

    @cached_property
    def seen(self) -> Observations:
        return Observations(self.script, self.writers)

    @cached_property
    def variables(self) -> Variables:
        return with_origins(self.script, self.given_variables)

    @cached_property
    def summary(self) -> Summary:
        with one_thread():
            return summarise(self.seen)

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.by is None:
            return None
        name = named(self.variables, self.by)
        values = {id: own[name] for id, own in self.variables.items() if name in own}
        with one_thread():
            return compare(self.seen, divide(self.seen, name, values))

    @cached_property
    def warnings(self) -> list[str]:
        said, seen = list(self.notes), self.seen
        if seen.people < len(seen.sequences):
            people = counted(seen.people, "person")
            said.append(f"The {len(seen.sequences):,} sequences are by {people}, who count once.")
        if found := self.comparison:
            said += ["Each person is compared with themselves."] * found.groups.is_paired
            said += found.groups.notes
            said += ["With so few people, no test can find a difference."] * found.is_hopeless
        compared = only(self.variables, [found.groups.variable]) if found else {}
        return [*said, *rare_value_warnings(compared, self.writers)]

    @cached_property
    def _makers(self) -> dict[str, Callable[[], TidyTable]]:
        makers: dict[str, Callable[[], TidyTable]] = {
            "steps": lambda: tables.steps_table(self.seen),
            "events": lambda: tables.events_table(self.seen, self.stability, self.ratings),
            "order": lambda: tables.order_table(self.seen),
            "participants": lambda: tables.participants_table(self.seen),
            "sequences": lambda: tables.sequences_table(self.seen, self.variables),
            "summary": self._summary_table,
        }
        if self.ratings:
            makers["ratings"] = lambda: tables.ratings_table(self.ratings)
        if self.comparison:
            ready = comparison_tables(self.comparison)
            makers |= {name: partial(ready.__getitem__, name) for name in ready}
        return {name: cache(make) for name, make in makers.items()}

    @property
    def table_names(self) -> list[str]:
        return list(self._makers)

    def table(self, name: str) -> TidyTable:
        if name not in self._makers:
            raise unknown("table", name, self._makers)
        return self._makers[name]()

    def _summary_table(self) -> TidyTable:
        record = self.summary._asdict()
        for one in self.ratings:
            record |= {
                f"{one.scale}_raters": one.raters,
                f"{one.scale}_reliability": one.reliability,
            }
        if found := self.comparison:
            record |= {"variable": found.groups.variable, "overall_p": found.overall_p}
        return TidyTable.of(list(record), [record])
