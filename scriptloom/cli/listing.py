"""The lists of commands in `--help`."""

from typing import Any

from typer.core import TyperGroup


class WholeSummaries(TyperGroup):
    """Lists each command with its whole first sentence, which Typer would cut to fit one line."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        commands = list(self.commands.values())
        for command in commands:
            command.short_help = command.get_short_help_str(limit=1_000)
            commands += getattr(command, "commands", {}).values()
