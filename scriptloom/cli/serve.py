"""`serve` and `worker`: the commands that keep running."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from scriptloom.cli.options import Port
from scriptloom.cli.terminal import note, say
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from socket import socket


def serve(
    port: Port = 8000,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    worker: Annotated[bool, Option(help="Run the workers too.")] = True,
) -> None:
    """Run the web server and its workers, until Ctrl-C."""
    from scriptloom.operations.server import Workers, listen, supervise, web_process

    listener = listen(host, port)
    announce_address(listener)
    open_project()
    from scriptloom.services.access import ensure_first_user

    password = ensure_first_user()
    with suppress(KeyboardInterrupt), web_process(listener) as web, Workers() as workers:
        if worker:
            workers.start(long=False)
            workers.start(long=True)
        show_login(listener, password)
        if password:
            note("The password is shown only now. `scriptloom changepassword admin` sets another.")
        supervise(web, workers)


def worker(
    long: Annotated[bool, Option("--long", help="Take only long jobs, such as training.")] = False,
) -> None:
    """Run a Celery worker. It takes one job at a time, so start one for each core."""
    open_project()
    from scriptloom.operations.worker import run_worker

    run_worker(long=long)


def announce_address(listener: "socket") -> None:
    """Remember the address, which contributor links use unless there is a public one."""
    from scriptloom.operations.home import remember_address

    remember_address(_address(listener))


def show_login(listener: "socket", password: str | None) -> None:
    from django.conf import settings

    from scriptloom.services.access import FIRST_USER

    say(f"Scriptloom is at {settings.PUBLIC_URL}/admin/ (Ctrl-C stops it)")
    if (local := _address(listener)) != settings.PUBLIC_URL:
        say(f"That is SCRIPTLOOM_PUBLIC_URL. It must lead to this server, which listens on {local}")
    if password:
        say(f"Username: {FIRST_USER}\nPassword: {password}")


def _address(listener: "socket") -> str:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if host == "0.0.0.0" else "[::1]" if ":" in host else host
    return f"http://{host}:{port}"
