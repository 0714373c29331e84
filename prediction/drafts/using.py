"""What can be done with a stored draft: read it, compare it, and include it in the crowd's data."""

from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.gathering import FileContent, gather
from acquisition.corpus.names import name_key
from acquisition.models import Scenario, Sequence
from acquisition.services.imports import import_corpus
from acquisition.services.inclusion import set_included
from alignment.formats.script_reading import parse_script
from alignment.services.versions import current_script
from loomcore.files.sources import Source
from loomcore.services.vectors import StoringEncoder
from prediction.generation.comparison import Comparison, compare_scripts
from prediction.generation.consensus import Draft
from prediction.generation.examples import model_written
from prediction.models import StoredDraft


def find_draft(scenario: str) -> StoredDraft:
    return StoredDraft.objects.get(name_key=name_key(scenario))


def load_draft(stored: StoredDraft) -> Draft:
    script = parse_script(Source("The draft", stored.script.encode()), derive=False)
    return Draft(
        replace(script, scenario=stored.scenario), [tuple(steps) for steps in stored.sequences]
    )


def scenario_of(stored: StoredDraft) -> Scenario | None:
    return Scenario.objects.filter(name_key=stored.name_key).first()


def compare_with_crowd(draft: Draft, scenario: Scenario | None) -> Comparison | None:
    """None until the crowd has a script."""
    if not (scenario and (crowd := current_script(scenario))):
        return None
    return compare_scripts(draft.script, crowd, StoringEncoder(scenario.vector_collection))


def copies_of(stored: StoredDraft) -> QuerySet[Sequence]:
    """Those of its typical sequences that the project holds."""
    ids = [one.id for one in model_written(stored.scenario, map(tuple, stored.sequences))]
    return Sequence.objects.filter(scenario__name_key=stored.name_key, key__in=ids)


@transaction.atomic
def include_draft(stored: StoredDraft) -> int:
    """Its typical sequences join the scenario, marked as model-written. Returns how many did."""
    records = model_written(stored.scenario, map(tuple, stored.sequences))
    import_corpus(gather([FileContent("The draft", records)]))
    return set_included(copies_of(stored), True)
