"""Whose text a model learns from, so that their erasure reaches the model."""

from typing import NamedTuple, Self

from django.db.models import QuerySet

from acquisition.models import Assignment, Sequence, Story
from acquisition.services.erasure.erased import erased_sequences, erased_stories, lock_erasure


class Writers(NamedTuple):
    contributors: set[int]
    sequences: set[int]
    stories: set[int]

    @classmethod
    def of(cls, sequences: QuerySet[Sequence], stories: QuerySet[Story]) -> Self:
        sequences = sequences.exclude(pk__in=erased_sequences())
        answers = Assignment.objects.values_list("visit__contributor", flat=True)
        return cls(
            {*answers.filter(sequence__in=sequences), *answers.filter(story__in=stories)},
            set(sequences.values_list("id", flat=True)),
            set(stories.values_list("id", flat=True)),
        )

    def any_erased(self) -> bool:
        return not (
            self.sequences.isdisjoint(erased_sequences().values_list("id", flat=True))
            and self.stories.isdisjoint(erased_stories().values_list("id", flat=True))
        )

    def locked(self) -> list[int]:
        """The contributors. An erasure either shows after this, or finds the stored model."""
        lock_erasure()
        return sorted(self.contributors)
