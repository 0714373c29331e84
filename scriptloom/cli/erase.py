"""`erase`: removing a person's answers on request."""

from typing import Annotated

from typer import Argument

from scriptloom.cli.terminal import say


def erase(
    contributor: Annotated[str, Argument(help="A platform's id, or their reference.")],
) -> None:
    """Erase a contributor's answers from every campaign and all that was derived from them."""
    from scriptloom.project import open_project

    open_project()
    from acquisition.campaigns import erasure

    say(erasure.erase(erasure.find_contributor(contributor)))
