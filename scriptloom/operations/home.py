"""The folder that holds a project's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from loomcore.files.writing import write_file
from loomcore.messages.refusal import Refusal


def home_path() -> Path:
    folder = os.environ.get("SCRIPTLOOM_HOME") or user_data_path("scriptloom")
    return Path(folder).expanduser().absolute()


def ensure_home() -> Path:
    home = home_path()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"{home} can't be made ({error.strerror}). Set SCRIPTLOOM_HOME to another folder."
        raise Refusal(message) from error
    return home


def set_up_lock() -> FileLock:
    """Return the lock that keeps two first commands from setting the project up at once."""
    return FileLock(ensure_home() / "set-up.lock")


def private_file(name: str) -> Path:
    """Return the path of a file that only its owner can read, and make it if it is missing."""
    path = ensure_home() / name
    if not path.exists():
        path.touch(mode=0o600)
    return path


def remember_address(address: str) -> None:
    write_file(ensure_home() / "address", address.encode())


def last_address() -> str:
    """Return the address at which the project was last served."""
    path = home_path() / "address"
    return path.read_text() if path.exists() else "http://127.0.0.1:8000"


def stored_secret(name: str, size: int) -> str:
    """Return a random secret that is made on first need and then stays the same."""
    path = private_file(name)
    if not path.read_text():
        with set_up_lock():
            path.write_text(path.read_text() or secrets.token_urlsafe(size))
    return path.read_text()
