"""Finding what a person wrote by the id that an imported file gave them."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from acquisition.corpus.cleaning import one_line
from acquisition.corpus.identity import hidden_source_id, writer_digest
from acquisition.models import Sequence, SequenceOrigin, Story, StoryOrigin


class ImportedWork(NamedTuple):
    sequences: QuerySet[Sequence]
    stories: QuerySet[Story]


def find_imported_work(file_id: str) -> ImportedWork:
    """What files brought under this id of a person, an answer, a sequence or a story.

    A short id such as 17 may stand for another person in each file.
    """
    if not (file_id := one_line(file_id)):
        return ImportedWork(Sequence.objects.none(), Story.objects.none())
    exact = hidden_source_id(file_id)
    named = (
        Q(source_id__in=[file_id, exact])
        | Q(writer_digests__contains=exact)
        | Q(writer_digests__contains=writer_digest(file_id))
    )
    return ImportedWork(
        Sequence.objects.filter(named).exclude(origin=SequenceOrigin.CAMPAIGN),
        Story.objects.filter(named).exclude(origin=StoryOrigin.CAMPAIGN),
    )
