"""Loading, storing and deleting the variables of sequences and stories."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus import import_notes
from acquisition.corpus.identity import writer_digest
from acquisition.corpus.ids import is_unique_id
from acquisition.corpus.variables import (
    Tally,
    Variables,
    check_variable_count,
    named_among,
    names_in,
    tally,
    unified,
    value_key,
    variable_key,
)
from acquisition.corpus.writers import stored_person_ids, writers_by_ids
from acquisition.models import Assignment, Scenario, Sequence, Story, Visit
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.erased_texts import erased_sequences, erased_stories, lock_erasure
from loomcore.messages.refusal import Place
from loomcore.messages.wording import counted
from loomcore.storage.wiping import ask_for_wipe, try_to_wipe

MAY_SEE_VARIABLES = "acquisition.change_sequence"
"""Only owners have it. Reviewing needs no facts about the writers, and is better blind to them."""
BATCH_SIZE = 500
CONTRIBUTOR = "assignment__visit__contributor"
WRITER = ("writer_digests", CONTRIBUTOR, f"{CONTRIBUTOR}__platform_id")

TextModel = type[Sequence] | type[Story]
Tallies = dict[Scenario, list[Tally]]


def load_variables(scenario: Scenario) -> Variables:
    """The variables of the included sequences, by their ids."""
    return _variables_in(Sequence.objects.filter(scenario=scenario, included=True))


def load_story_variables(scenario: Scenario | None) -> Variables:
    return _variables_in(Story.objects.filter(scenario=scenario, included=True))


def variable_names(scenario: Scenario) -> list[str]:
    """The names that the included sequences have values for."""
    return names_in(load_variables(scenario))


def load_writers(scenario: Scenario) -> dict[str, str]:
    """A key of its person for each included sequence whose writer is known."""
    return writers_by_ids(_writer_ids(Sequence.objects.filter(scenario=scenario, included=True)))


def tallies_by_scenario(scenarios: Iterable[Scenario]) -> Tallies:
    """Count each value's people in the included sequences and stories, where there are any."""
    by_id = {scenario.pk: scenario for scenario in scenarios}
    values: dict[int, dict[str, Any]] = defaultdict(dict)
    ids: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for model in (Sequence, Story):
        rows = model.objects.filter(scenario__in=by_id, included=True).exclude(variables={})
        for pk, key, own, *writer in rows.order_by("id").values_list(
            "scenario", "key", "variables", *WRITER
        ):
            name = f"{model.__name__} {key}"
            values[pk][name], ids[pk][name] = own, _ids_of(*writer)
    return {
        scenario: tally(unified(values[pk]), writers_by_ids(ids[pk]))
        for pk, scenario in by_id.items()
        if pk in values
    }


def rare_values_in(tallies: Tallies, names: Iterable[str] | None = None) -> list[str]:
    """The warnings about these variables, or about all."""
    keys = None if names is None else set(map(variable_key, names))
    return [
        f"{scenario}: {one.warning}"
        for scenario, own in tallies.items()
        for one in own
        if one.warning and (keys is None or variable_key(one.name) in keys)
    ]


def names_among(tallies: Tallies) -> list[str]:
    names = {variable_key(one.name): one.name for own in tallies.values() for one in own}
    return [names[key] for key in sorted(names)]


def store_values(
    model: TextModel,
    given: Mapping[int, Mapping[str, str]],
    noted: Counter[import_notes.ImportNote],
) -> int:
    """Give stored texts these values, and count the new ones. An erased text takes none.

    The caller holds `lock_erasure`, which also keeps two such changes apart.
    """
    erased: QuerySet[Any] = erased_sequences() if model is Sequence else erased_stories()
    ids, added, key_of = list(given), 0, cache(variable_key)
    for start in range(0, len(ids), BATCH_SIZE):
        rows = model.objects.filter(pk__in=ids[start : start + BATCH_SIZE]).exclude(pk__in=erased)
        changed = {}
        for pk, stored in rows.values_list("id", "variables"):
            own, names = dict(stored), {key_of(name): name for name in stored}
            for name, value in given[pk].items():
                earlier = own.get(name := names.get(key_of(name), name))
                if earlier is None or value_key(earlier) != value_key(value):
                    own[name] = value
                    added += 1
                    noted[import_notes.REPLACED_VALUE] += earlier is not None
            if own != stored:
                check_variable_count(len(own), Place("With those that are stored"))
                changed[pk] = own
        _save(model, changed)
    return added


def delete_variable(name: str, scenarios: list[Scenario]) -> str:
    """Delete a variable from these scenarios, also where texts are left out. Say what went."""
    is_everywhere = len(scenarios) == Scenario.objects.count()
    within = {} if is_everywhere else {"scenario__in": scenarios}
    asked = Assignment.objects.filter(item__scenario__in=scenarios)
    with transaction.atomic():
        lock_erasure()
        for campaign_id in sorted(set(asked.values_list("campaign", flat=True))):
            lock_campaign(campaign_id)  # Or an answer could copy the value from its visit.
        holders: list[QuerySet[Any]] = [
            Sequence.objects.filter(**within),
            Story.objects.filter(**within),
            Visit.objects.filter(pk__in=asked.values("visit")),
        ]
        found = [dict(x.exclude(variables={}).values_list("id", "variables")) for x in holders]
        names = sorted({one for rows in found for own in rows.values() for one in own})
        name = named_among(names, name)
        going = {one for one in names if variable_key(one) == variable_key(name)}
        left = [_without(going, rows) for rows in found]
        for rows, changed in zip(holders, left, strict=True):
            _save(rows.model, changed)
        ask_for_wipe()
    said = [
        f'Deleted {counted(len(left[0]) + len(left[1]), "value")} of "{name}".',
        "Releases, backups and exports that hold it stay as they are.",
    ]
    if obstacle := try_to_wipe():
        said.append(f"The database's file may keep traces until the next erasure, as {obstacle}.")
    return " ".join(said)


def _without(names: set[str], stored: Mapping[int, Mapping[str, str]]) -> dict[int, dict[str, str]]:
    """The values that are left to the rows which have one of these names."""
    return {
        pk: {name: value for name, value in own.items() if name not in names}
        for pk, own in stored.items()
        if not names.isdisjoint(own)
    }


def _variables_in(texts: QuerySet[Any]) -> Variables:
    rows = texts.exclude(variables={}).order_by("id").values_list("key", "variables")
    # PostgreSQL keeps no order within JSON.
    return unified({key: dict(sorted(own.items())) for key, own in rows})


def _writer_ids(texts: QuerySet[Any]) -> dict[str, list[str]]:
    return {key: _ids_of(*rest) for key, *rest in texts.order_by("id").values_list("key", *WRITER)}


def _ids_of(digests: str, contributor: int | None, platform_id: str | None) -> list[str]:
    if contributor is None or not platform_id:
        return stored_person_ids(digests)
    return [writer_digest(platform_id) if is_unique_id(platform_id) else str(contributor)]


def _save(model: Any, values: Mapping[int, Mapping[str, str]]) -> None:
    """Most rows share their values with many others, so each set of values is one statement."""
    alike = defaultdict(list)
    for pk, own in values.items():
        alike[tuple(own.items())].append(pk)
    for items, ids in alike.items():
        for start in range(0, len(ids), BATCH_SIZE):
            model.objects.filter(pk__in=ids[start : start + BATCH_SIZE]).update(
                variables=dict(items)
            )
