"""The lists of commands in `--help`."""

from typing import Any

from typer.core import TyperGroup

STAGES = {
    "Start": ["demo", "serve"],
    "Collect": ["campaign", "prolific", "import", "variables", "erase"],
    "Align and map": ["align", "revise", "map-stories"],
    "Publish": ["norms", "export", "release"],
    "Predict events": ["train", "predict"],
    "Draft scripts": ["fine-tune", "generate", "probe", "clean"],
    "From file to file": ["induce", "map", "score", "schemas", "story-events", "evaluate"],
    "Run a server": ["worker", "doctor", "backup", "restore"],
}
COMMAND_NAMES = [name for names in STAGES.values() for name in names]


class ByStage(TyperGroup):
    """Lists the commands under the stages of a study. Each needs its place in `STAGES`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        commands = list(self.commands.values())
        for command in commands:
            # The whole first sentence, which Typer would cut to fit one line.
            command.short_help = command.get_short_help_str(limit=1_000)
            commands += getattr(command, "commands", {}).values()

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=COMMAND_NAMES.index)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for stage, names in STAGES.items():
            with formatter.section(stage):
                formatter.write_dl([(x.ljust(width), self.commands[x].short_help) for x in names])
