"""Finding a script's participants: the sets of nouns that play one role."""

from alignment.script.participation import with_participants
from alignment.script.roles.english import RoleNetworks, english_roles, english_usage, load_networks
from alignment.script.roles.other_languages import other_roles, other_usage, with_label_first
from alignment.script.roles.usage import Usage
from alignment.script.structure import Participant, Script
from loomcore.language.encoder import Encoder
from loomcore.language.languages import is_english
from loomcore.language.steps.encoder import for_language


def find_participants(
    script: Script, encoder: Encoder, networks: RoleNetworks | None = None
) -> tuple[Participant, ...]:
    """Finds the participants and numbers them p1, p2, ..., those of the most sequences first.

    English needs no encoder. Benchmarks pass `networks` that never saw the scenario.
    """
    in_english = is_english(script.language)
    usage = english_usage(script) if in_english else other_usage(script)
    if not usage.nouns:
        return ()
    if in_english:
        roles = english_roles(usage, networks or load_networks())
    else:
        roles = other_roles(usage, for_language(encoder, script.language))
    roles.sort(key=lambda role: (-usage.written_by[role].any(axis=0).sum(), min(role)))
    ranked = (sorted(role, key=lambda row: (-usage.writer_counts[row], row)) for role in roles)
    if not in_english:
        ranked = (with_label_first(rows, usage) for rows in ranked)
    found = (_participant(f"p{number}", rows, usage) for number, rows in enumerate(ranked, 1))
    return with_participants(script, found, script.noun_uses).participants


def _participant(id: str, rows: list[int], usage: Usage) -> Participant:
    """The first noun is the label."""
    names = tuple(name for row in rows for name in usage.names[row])
    return Participant(id, names[0], names)
