"""Loading, storing and deleting the variables of sequences and stories."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from acquisition.corpus import import_notes
from acquisition.corpus.identity import writer_digest
from acquisition.corpus.ids import is_unique_id
from acquisition.corpus.variables import (
    Tally,
    Variables,
    check_variable_count,
    named_among,
    names_in,
    tally_apart,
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


class Listing(NamedTuple):
    title: str
    scenario: Scenario | None
    tallies: list[Tally]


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
    found = _tallies(Q(scenario__in=by_id, included=True))
    return {scenario: found[pk] for pk, scenario in by_id.items() if pk in found}


def stored_variables(scenarios: Collection[Scenario] = ()) -> list[Listing]:
    """Every variable that a text of these scenarios has, or any text at all."""
    used = tallies_by_scenario(chosen := scenarios or list(Scenario.objects.all()))
    unused = _tallies(Q(scenario__in=chosen, included=False) | Q(scenario=None))
    listings = []
    for scenario in chosen:
        names = {variable_key(one.name) for one in used.get(scenario, [])}
        others = [x for x in unused.get(scenario.pk, []) if variable_key(x.name) not in names]
        listings.append(Listing(str(scenario), scenario, used.get(scenario, [])))
        listings.append(Listing(f"{scenario} (only in excluded texts)", scenario, others))
    if not scenarios:
        listings.append(Listing("Stories with no scenario", None, unused.get(None, [])))
    return [one for one in listings if one.tallies]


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
    columns: Iterable[str] = (),
) -> int:
    """Give stored texts these values, and count the new ones. An erased text takes none.

    `columns` are the file's variables, if any of them may have no value at all. The caller holds
    `lock_erasure`, which also keeps two such changes apart.
    """
    erased: QuerySet[Any] = erased_sequences() if model is Sequence else erased_stories()
    ids, added, key_of = list(given), 0, cache(variable_key)
    in_file = set(map(key_of, chain(columns, *given.values())))
    for start in range(0, len(ids), BATCH_SIZE):
        rows = model.objects.filter(pk__in=ids[start : start + BATCH_SIZE]).exclude(pk__in=erased)
        changed = {}
        for pk, stored in rows.values_list("id", "variables"):
            own, names = dict(stored), {key_of(name): name for name in stored}
            emptied = in_file.intersection(names).difference(map(key_of, given[pk]))
            noted[import_notes.KEPT_VALUE] += len(emptied)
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


def revoke_values(
    model: TextModel, ids: list[int], noted: Counter[import_notes.ImportNote]
) -> None:
    """Delete all values of these texts, whose writers have taken back their consent."""
    deleted = 0
    for start in range(0, len(ids), BATCH_SIZE):
        rows = model.objects.filter(pk__in=ids[start : start + BATCH_SIZE]).exclude(variables={})
        deleted += sum(map(len, rows.values_list("variables", flat=True)))
        rows.update(variables={})
    if deleted:
        noted[import_notes.REVOKED_VALUE] += deleted
        ask_for_wipe()
        transaction.on_commit(try_to_wipe)


def delete_variable(name: str, scenarios: Collection[Scenario | None] = ()) -> str:
    """Delete a variable from these scenarios or everywhere, also where texts are left out.

    `None` stands for the stories with no scenario. Say what went.
    """
    named = [scenario for scenario in scenarios if scenario]
    within, asked = Q(), Assignment.objects.all()
    if scenarios:
        within = Q(scenario__in=named) | (Q(scenario=None) if None in scenarios else Q())
        asked = asked.filter(item__scenario__in=named)
    # A visit keeps the value for the texts that it has yet to give to other scenarios.
    elsewhere = Assignment.objects.filter(answered_at=None).exclude(pk__in=asked)
    with transaction.atomic():
        lock_erasure()
        for campaign_id in sorted(asked.values_list("campaign", flat=True).distinct()):
            lock_campaign(campaign_id)  # Or an answer could copy the value from its visit.
        visits = Visit.objects.filter(pk__in=asked.values("visit"))
        holders: list[QuerySet[Any]] = [
            Sequence.objects.filter(within),
            Story.objects.filter(within),
            visits.exclude(pk__in=elsewhere.values("visit")),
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


def _tallies(chosen: Q) -> dict[int | None, list[Tally]]:
    """The tallies of these texts, by the id of their scenario."""
    values: dict[int | None, dict[TextModel, dict[str, Any]]] = defaultdict(dict)
    ids: dict[int | None, dict[str, list[str]]] = defaultdict(dict)
    for model in (Sequence, Story):
        rows = model.objects.filter(chosen).exclude(variables={}).order_by("id")
        for pk, key, own, *writer in rows.values_list("scenario", "key", "variables", *WRITER):
            name = f"{model.__name__} {key}"
            values[pk].setdefault(model, {})[name], ids[pk][name] = own, _ids_of(*writer)
    return {pk: tally_apart(own.values(), writers_by_ids(ids[pk])) for pk, own in values.items()}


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
