"""Finding, adding, renaming and deleting scenarios."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q, QuerySet

from acquisition.corpus.cleaning import clean_name, free_slug, free_slugs, name_key
from acquisition.models import Assignment, Campaign, Scenario, Sequence
from acquisition.signals import scenario_renamed
from loomcore.messages.refusal import Place, Refusal, unknown
from loomcore.models import VectorBatch
from loomcore.services.chat_runs import forget_topic

BATCH_SIZE = 500


def crowd_scenarios() -> QuerySet[Scenario]:
    """What "all scenarios" means wherever none is named: people to score are no crowd."""
    return Scenario.objects.filter(is_for_scoring=False)


def crowd_sequences() -> QuerySet[Sequence]:
    """The included sequences of `crowd_scenarios`."""
    return Sequence.objects.filter(scenario__in=crowd_scenarios(), included=True)


def find_scenarios(names: Iterable[str]) -> list[Scenario]:
    """The scenarios with these names or slugs, or the crowd's when there are no names."""
    scenarios = list(Scenario.objects.all())
    known = {s.slug: s for s in scenarios} | {s.name_key: s for s in scenarios}
    found = []
    for name in names:
        if name_key(name) not in known:
            raise unknown("scenario", name, (scenario.name for scenario in scenarios))
        found.append(known[name_key(name)])
    return list(dict.fromkeys(found)) or list(crowd_scenarios())


@transaction.atomic
def ensure_scenario(name: str) -> Scenario:
    name = clean_name(name, "name", Place("Scenario"))
    defaults = {"name": name, "slug": lambda: _free_slug(name)}
    return Scenario.objects.get_or_create(name_key=name_key(name), defaults=defaults)[0]


def ensure_scenarios(names: Iterable[str]) -> list[Scenario]:
    """The scenario of each name. The new ones are added together."""
    names = [clean_name(name, "name", Place("Scenario")) for name in names]
    keys = list(map(name_key, names))
    known = Scenario.objects.in_bulk(keys, field_name="name_key")
    new: dict[str, str] = {}
    for key, name in zip(keys, names, strict=True):
        if key not in known:
            new.setdefault(key, name)
    if new:
        slugs = free_slugs(new.values(), Scenario.objects.values_list("slug", flat=True))
        rows = [Scenario(name=name, name_key=key, slug=next(slugs)) for key, name in new.items()]
        # Somebody else may take a name or a slug meanwhile.
        Scenario.objects.bulk_create(rows, BATCH_SIZE, ignore_conflicts=True)
        known |= Scenario.objects.in_bulk(new, field_name="name_key")
    return [known.get(key) or ensure_scenario(name) for key, name in zip(keys, names, strict=True)]


@transaction.atomic
def rename_scenario(scenario: Scenario, name: str) -> None:
    old_key = scenario.name_key
    scenario.name, scenario.name_key = name, name_key(name)
    scenario.slug = _free_slug(name, but=scenario.pk)
    scenario.save(update_fields=["name", "name_key", "slug"])
    scenario_renamed.send(Scenario, scenario=scenario, old_key=old_key)


def mark_for_scoring(scenario: Scenario, *, is_for_scoring: bool = True) -> None:
    scenario.is_for_scoring = is_for_scoring
    scenario.save(update_fields=["is_for_scoring"])


@transaction.atomic
def delete_scenario(scenario: Scenario) -> None:
    lock_scenario(scenario)
    if campaign := campaigns_with_work_in([scenario]).first():
        raise Refusal(
            f'"{scenario}" can\'t be deleted: it holds answers from the campaign "{campaign}", '
            "which are the record of consent and pay. Exclude those that you don't want."
        )
    drop_vectors(scenario.pk)
    forget_topic(scenario.chat_topic)
    scenario.delete()


def drop_vectors(scenario_id: int) -> None:
    VectorBatch.objects.filter(collection=Scenario(pk=scenario_id).vector_collection).delete()


def lock_scenario(scenario: Scenario) -> None:
    """Make other writers to this scenario wait until the transaction ends."""
    Scenario.objects.select_for_update(no_key=True).only("id").get(pk=scenario.pk)


def lock_scenarios(scenarios: Iterable[Scenario]) -> None:
    """Lock several scenarios, always in one order, so that two transactions can't deadlock."""
    rows = Scenario.objects.filter(pk__in=[scenario.pk for scenario in scenarios]).order_by("id")
    list(rows.select_for_update(no_key=True).values_list("id"))


def mark_changed(*scenarios: Scenario) -> None:
    """Mark the scripts as out of date. Call this with each change to sequences or links."""
    rows = Scenario.objects.filter(pk__in=[scenario.pk for scenario in scenarios])
    rows.update(revision=F("revision") + 1)


def campaigns_with_work_in(scenarios: Iterable[Scenario]) -> QuerySet[Campaign]:
    """The campaigns with answers in these scenarios, which therefore can't be deleted.

    A campaign counts after the scenario was taken out of it, or its story was moved there.
    """
    within = Q(item__scenario__in=scenarios) | Q(story__scenario__in=scenarios)
    return Campaign.objects.filter(pk__in=Assignment.objects.filter(within).values("campaign"))


def _free_slug(name: str, but: int = 0) -> str:
    return free_slug(name, set(Scenario.objects.exclude(pk=but).values_list("slug", flat=True)))
