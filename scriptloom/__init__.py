"""Collect the usual steps of everyday activities and turn them into script graphs.

>>> script = scriptloom.induce([["boil water", "add tea"], ["heat the water", "put tea in"]])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from alignment.formats.drawing import draw as draw
    from alignment.formats.script_files import write_script as write_script
    from alignment.formats.script_reading import read_script as read_script
    from alignment.induction.saturation import saturation as saturation
    from alignment.scores.results import Scores as Scores
    from alignment.script.scoring import score_script as score_script
    from alignment.script.structure import Loop as Loop
    from alignment.script.structure import Scene as Scene
    from alignment.script.structure import Script as Script
    from alignment.script.structure import Track as Track
    from loomcore.chat.asking import Chat as Chat
    from loomcore.chat.asking import RepliesNeeded as RepliesNeeded
    from loomcore.messages.refusal import Refusal as Refusal
    from prediction.generator.generator import Generator as Generator
    from scriptloom.library.drafts import clean_steps as clean_steps
    from scriptloom.library.drafts import compare_scripts as compare_scripts
    from scriptloom.library.drafts import draft as draft
    from scriptloom.library.drafts import fine_tune as fine_tune
    from scriptloom.library.norms import Norms as Norms
    from scriptloom.library.norms import norms as norms
    from scriptloom.library.predictions import load_predictor as load_predictor
    from scriptloom.library.predictions import predict as predict
    from scriptloom.library.predictions import save_predictor as save_predictor
    from scriptloom.library.predictions import train_predictor as train_predictor
    from scriptloom.library.project import Project as Project
    from scriptloom.library.revisions import revise as revise
    from scriptloom.library.scores import score as score
    from scriptloom.library.scripts import induce as induce
    from scriptloom.library.scripts import map_stories as map_stories
    from scriptloom.library.scripts import read_links as read_links
    from scriptloom.library.scripts import read_sequences as read_sequences
    from textmapping.formats.reading import read_labelled_stories as read_labelled_stories
    from textmapping.formats.reading import read_stories as read_stories
    from textmapping.mapping.mapper import Mapper as Mapper

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "Chat": "loomcore.chat.asking",
    "Generator": "prediction.generator.generator",
    "Loop": "alignment.script.structure",
    "Mapper": "textmapping.mapping.mapper",
    "Norms": "scriptloom.library.norms",
    "Project": "scriptloom.library.project",
    "Refusal": "loomcore.messages.refusal",
    "RepliesNeeded": "loomcore.chat.asking",
    "Scene": "alignment.script.structure",
    "Scores": "alignment.scores.results",
    "Script": "alignment.script.structure",
    "Track": "alignment.script.structure",
    "clean_steps": "scriptloom.library.drafts",
    "compare_scripts": "scriptloom.library.drafts",
    "draft": "scriptloom.library.drafts",
    "draw": "alignment.formats.drawing",
    "fine_tune": "scriptloom.library.drafts",
    "induce": "scriptloom.library.scripts",
    "load_predictor": "scriptloom.library.predictions",
    "map_stories": "scriptloom.library.scripts",
    "norms": "scriptloom.library.norms",
    "predict": "scriptloom.library.predictions",
    "read_labelled_stories": "textmapping.formats.reading",
    "read_links": "scriptloom.library.scripts",
    "read_script": "alignment.formats.script_reading",
    "read_sequences": "scriptloom.library.scripts",
    "read_stories": "textmapping.formats.reading",
    "revise": "scriptloom.library.revisions",
    "saturation": "alignment.induction.saturation",
    "save_predictor": "scriptloom.library.predictions",
    "score": "scriptloom.library.scores",
    "score_script": "alignment.script.scoring",
    "train_predictor": "scriptloom.library.predictions",
    "write_script": "alignment.formats.script_files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'scriptloom' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(_MODULES)
