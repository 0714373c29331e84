"""Scripts whose norms are known, written as a string of letters for each sequence."""

from alignment.norms.script_norms import ScriptNorms
from alignment.script.assembly import assemble
from tests.support.induced import events_of


def script_of(paths):
    """Sequences are numbered from 0, and `x` is a step with no event."""
    events = events_of(paths)
    strays = [step for event in events if event.id == "x" for step in event.descriptions]
    return assemble("letters", [event for event in events if event.id != "x"], strays)


def grouped(writers=None, **groups):
    """The norms of these groups' paths, compared."""
    names = [name for name, paths in groups.items() for _ in paths]
    script = script_of([path for paths in groups.values() for path in paths])
    variables = {str(number): {"Group": name} for number, name in enumerate(names)}
    return ScriptNorms(script, variables, writers or {}, by="group")


def rows(norms, table, *key):
    """The table's records, by the joined cells of these columns."""
    return {"".join(map(row.get, key or ["event"])): row for row in norms.table(table).records()}
