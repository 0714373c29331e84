"""A script as a table in the terminal."""

from typing import TYPE_CHECKING

from scriptloom.cli.terminal import show_table

if TYPE_CHECKING:
    from alignment.script.structure import Script


def show_script(script: "Script", title: str) -> None:
    numbers = {event.id: number for number, event in enumerate(script.events, start=1)}
    total = script.sequence_count
    rows = [
        (
            numbers[event.id],
            event.label + (" (optional)" if event.optional else ""),
            f"{event.support} of {total}",
            ", ".join(str(numbers[e.before]) for e in script.edges if e.after == event.id),
        )
        for event in script.events
    ]
    show_table(["", "Event", "Sequences", "After"], rows, title=title)
