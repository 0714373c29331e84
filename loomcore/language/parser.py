"""spaCy's small English pipeline: tags, lemmas and dependencies."""

import hashlib
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from loomcore.language.fetching import Resource, SourceFailed, run_client, run_pip
from loomcore.runtime.tuning import hidden_in_commands

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"
VERSION = "3.8.0"
RELEASE = f"{MODEL}-{VERSION}"
WHEEL_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"
CONDA_FILES_SHA256 = "769c8835440a3222d9b3e0afdf088f022b415db602d7f1fe9c0bfcbbce9de38e"
CONDA_CLIENTS = ("micromamba", "mamba", "conda")


@cache
def load_parser() -> "Language":
    """Loads the pipeline once. Named entities are left out for speed."""
    model = parser_location()
    with hidden_in_commands("torch"):
        import spacy

    return spacy.load(model, exclude=["ner", "senter"])


def parser_location() -> str | Path:
    """The name of the installed model, or else the folder of the cached one."""
    return MODEL if find_spec(MODEL) else PARSER.fetch()


def from_spacy(scratch: Path) -> Path:
    """Unpacks the wheel that `spacy download` installs, outside the user's environment."""
    from spacy.about import __download_url__ as releases

    wheel = f"{releases}/{RELEASE}/{RELEASE}-py3-none-any.whl#sha256={WHEEL_SHA256}"
    run_pip("install", "--target", scratch, wheel)
    return scratch / MODEL / RELEASE


def from_conda_forge(scratch: Path) -> Path:
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        raise SourceFailed(f"none of {', '.join(CONDA_CLIENTS)} is installed")
    # conda installs no Python package without Python, but unpacks it in its package folder.
    run_client(
        *(client, "create", "--yes", "--no-deps", "--download-only", "--prefix", scratch / "env"),
        *("--override-channels", "--channel", "conda-forge", f"spacy-model-{MODEL}=={VERSION}"),
        CONDA_PKGS_DIRS=str(scratch / "packages"),
    )
    folder = next(scratch.rglob(RELEASE), None)
    if folder is None or _digest(folder) != CONDA_FILES_SHA256:
        raise SourceFailed("the package's files don't have the expected checksum")
    return folder


def _digest(folder: Path) -> str:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    digest = hashlib.sha256()
    for name in sorted(names):
        digest.update(name.encode() + hashlib.sha256((folder / name).read_bytes()).digest())
    return digest.hexdigest()


PARSER = Resource(
    title=f"spaCy's English parser {MODEL}",
    folder_name=RELEASE,
    sources={"spaCy's releases": from_spacy, "conda-forge": from_conda_forge},
    remedy=(
        f'Check the connection and run "python -m spacy download {MODEL}", '
        "or install micromamba so that conda-forge can serve it."
    ),
)
