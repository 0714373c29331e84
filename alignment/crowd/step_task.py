"""What the link and pair tasks share: the script that they ask about, and its steps."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from acquisition.models import Item, Scenario, Step
from alignment.script.structure import Script
from alignment.services.versions import current_script
from loomcore.messages.refusal import Refusal


def script_to_ask_about(scenario: Scenario) -> Script:
    if not (script := current_script(scenario)):
        raise Refusal(
            f'This task asks about a script, and "{scenario}" has none yet. '
            "Collect or import sequences, and align them first."
        )
    return script


def prefetch_steps(items: Collection[Item], sequences_of: Callable[[Item], Sequence[str]]) -> None:
    """Gives each item its sequences' steps by position. An excluded sequence has none."""
    steps = Step.objects.filter(
        sequence__scenario__in={item.scenario_id for item in items},
        sequence__key__in={key for item in items for key in sequences_of(item)},
        sequence__included=True,
    )
    texts: dict[tuple[int, str], dict[int, str]] = defaultdict(dict)
    rows = steps.values_list("sequence__scenario", "sequence__key", "position", "text")
    for scenario, key, position, text in rows:
        texts[scenario, key][position] = text
    for item in items:
        item.material = [texts[item.scenario_id, key] for key in sequences_of(item)]
