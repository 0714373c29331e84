"""Finding a model's files in a folder, in the user's cache or on the Hugging Face hub."""

from collections.abc import Sequence
from pathlib import Path

from loomcore.messages.refusal import Refusal

REMEDY = (
    "Check the name and the connection to huggingface.co, or copy the model to a folder and "
    "set SCRIPTLOOM_ENCODER to that folder."
)


def find_model_file(model: str, names: Sequence[str]) -> Path:
    """The first of the named files that the model has."""
    if not Path(model).is_dir():
        return _from_hub(model, names)
    for name in names:
        if (path := Path(model, name)).is_file():
            return path
    raise Refusal(f'The encoder folder "{model}" needs the file {" or ".join(names)}.')


def _from_hub(model: str, names: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    failure: Exception | None = None
    for name in names:
        try:
            # Asking the cache first spares a request, and keeps the weights from changing.
            cached = try_to_load_from_cache(model, name)
            return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
        except Exception as error:  # The hub's client and its HTTP library share no base class.
            failure = error
    raise Refusal(f'The encoder "{model}" can\'t be fetched ({names[0]}). {REMEDY}') from failure
