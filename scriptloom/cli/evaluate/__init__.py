"""`evaluate`: scores against the user's own gold labels."""

from typer import Typer

from scriptloom.cli.evaluate import cloze, generation, scripts, stories

app = Typer(help="Score results against gold labels.", no_args_is_help=True)
app.command()(scripts.script)
app.command()(scripts.review)
app.command()(stories.mapping)
app.command()(stories.entailment)
app.command()(cloze.cloze)
app.command()(generation.generation)
app.command()(generation.cleanup)
