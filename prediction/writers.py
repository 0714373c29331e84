"""Who wrote the text that a model learns from, so that their erasure reaches the model."""

from typing import NamedTuple, Self

from django.db.models import QuerySet

from acquisition.models import Assignment, Contributor, Visit


class Writers(NamedTuple):
    by_visit: dict[int, int]

    @classmethod
    def of(cls, *answers: QuerySet[Assignment]) -> Self:
        kept = (some.filter(visit__erased=False) for some in answers)
        rows = (some.values_list("visit", "visit__contributor") for some in kept)
        return cls({visit: contributor for some in rows for visit, contributor in some})

    def any_erased(self) -> bool:
        erased = Visit.objects.filter(erased=True).values_list("id", flat=True)
        return not self.by_visit.keys().isdisjoint(erased)

    def locked(self) -> list[int]:
        """An erasure takes the same lock. So it either shows now, or finds the stored model."""
        writers = Contributor.objects.filter(pk__in=set(self.by_visit.values())).order_by("id")
        return list(writers.select_for_update(no_key=True).values_list("id", flat=True))


def lock_writer(contributor: Contributor) -> None:
    """For an erasure. A job that ends now takes the same lock, with `Writers.locked`."""
    Contributor.objects.select_for_update(no_key=True).only("id").get(pk=contributor.pk)
