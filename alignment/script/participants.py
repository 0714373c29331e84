"""Finding a script's participants: the sets of nouns that play one role."""

from alignment.script.nouns import is_english
from alignment.script.participation import with_participants
from alignment.script.roles.english import RoleNetworks, english_roles, english_usage, load_networks
from alignment.script.roles.other_languages import other_roles, other_usage
from alignment.script.roles.usage import Usage
from alignment.script.structure import Participant, Script
from loomcore.language.encoder import Encoder


def find_participants(
    script: Script, encoder: Encoder, networks: RoleNetworks | None = None
) -> tuple[Participant, ...]:
    """Finds the participants and numbers them p1, p2, ..., those of the most sequences first.

    English needs no encoder. Benchmarks pass `networks` that never saw the scenario.
    """
    in_english = is_english(script.noun_uses)
    usage = english_usage(script) if in_english else other_usage(script)
    if not usage.nouns:
        return ()
    if in_english:
        roles = english_roles(usage, networks or load_networks())
    else:
        roles = other_roles(usage, encoder)
    roles.sort(key=lambda role: (-usage.written_by[role].any(axis=0).sum(), min(role)))
    found = (_participant(f"p{number}", role, usage) for number, role in enumerate(roles, 1))
    return with_participants(script, found, script.noun_uses).participants


def _participant(id: str, role: list[int], usage: Usage) -> Participant:
    """The noun of the most writers stands first, and is the label."""
    rows = sorted(role, key=lambda row: (-usage.writer_counts[row], row))
    names = tuple(name for row in rows for name in usage.names[row])
    return Participant(id, names[0], names)
