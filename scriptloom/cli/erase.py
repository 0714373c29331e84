"""`erase`: removing what a person wrote, on their request."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from acquisition.services.erasure import WAIT_SECONDS
from loomcore.messages.refusal import Refusal
from scriptloom.cli.terminal import note, say
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from acquisition.services.erasure.traces import Trace


Wait = Annotated[
    int,
    Option(min=0, metavar="SECONDS", help="How long to wait for a release or backup to end."),
]


def erase(
    person: Annotated[
        str | None,
        Argument(metavar="ID", help="Their id on a platform or in a file, or their reference."),
    ] = None,
    sequence: Annotated[str | None, Option(metavar="ID", help="One of their sequences.")] = None,
    story: Annotated[str | None, Option(metavar="ID", help="One of their stories.")] = None,
    scenario: Annotated[
        str | None, Option(metavar="NAME", help="Look for the id or sequence only here.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="All that has the id is theirs, though others could have it.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would go.")] = False,
    wait: Wait = WAIT_SECONDS,
) -> None:
    """Erase what a person wrote, in campaigns or imported, and all that was derived from it."""
    open_project()
    from acquisition.services.erasure.traces import find_person

    certain, possible = find_person(person, sequence, story, scenario, everything=everything)
    if not certain:
        raise Refusal(
            f'Nothing was erased, as "{person}" may be the id of several people:\n'
            f"{_listed(possible)}\nAdd --scenario, or name one by --sequence, --story or a "
            "contributor's reference. If they are all one person's, add --all."
        )
    # A log of this output must not become one more copy of the text.
    say(f"{'Would erase' if dry_run else 'Erasing'}:\n{_listed(certain, with_text=dry_run)}")
    if possible:
        say(f"These have the same id, and stay unless you add --all:\n{_listed(possible)}")
    if not dry_run:
        _erase_and_tell(certain, wait)


def erase_contributor(
    contributor: Annotated[str, Argument(help="A platform's id, or their reference.")],
    wait: Wait = WAIT_SECONDS,
) -> None:
    """Erase a contributor's answers from every campaign and all that was derived from them."""
    open_project()
    from acquisition.models import Contributor
    from acquisition.services.erasure.traces import find_person

    certain, possible = find_person(contributor)
    # An imported sequence with a short id such as 17 must not stand in the way.
    people = [one for one in possible if isinstance(one, Contributor)]
    is_clear = not certain and len(people) == 1
    erase(people[0].pseudonym if is_clear else contributor, wait=wait)


def _listed(traces: "list[Trace]", *, with_text: bool = True) -> str:
    from acquisition.services.erasure.traces import list_traces

    return "\n".join(f"  {line}" for line in list_traces(traces, with_text=with_text))


def _erase_and_tell(traces: "list[Trace]", wait: int) -> None:
    from acquisition.services.erasure import people
    from loomcore.storage.copies import copies_out_of_reach

    erasure = people.erase(*traces)
    if erasure.pending and wait:
        note(*erasure.pending, "Waiting. Contributors can go on meanwhile.")
    erasure.wait(wait)
    say(erasure)
    heading = "Erasure can't reach these copies, which may hold the text:"
    say("\n  ".join([heading, *copies_out_of_reach()]))
    erasure.require_finished()
