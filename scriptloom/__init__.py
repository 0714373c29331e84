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
    from alignment.script.scoring import score_script as score_script
    from alignment.script.structure import Script as Script
    from loomcore.messages.refusal import Refusal as Refusal
    from prediction.generation.generator import Generator as Generator
    from scriptloom.drafting import clean_steps as clean_steps
    from scriptloom.drafting import compare_scripts as compare_scripts
    from scriptloom.drafting import fine_tune as fine_tune
    from scriptloom.library import induce as induce
    from scriptloom.library import map_stories as map_stories
    from scriptloom.library import read_links as read_links
    from scriptloom.library import read_sequences as read_sequences
    from scriptloom.predicting import load_predictor as load_predictor
    from scriptloom.predicting import predict as predict
    from scriptloom.predicting import save_predictor as save_predictor
    from scriptloom.predicting import train_predictor as train_predictor
    from scriptloom.stored import Project as Project
    from textmapping.formats.reading import read_labelled_stories as read_labelled_stories
    from textmapping.formats.reading import read_stories as read_stories
    from textmapping.mapping.mapper import Mapper as Mapper

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "Generator": "prediction.generation.generator",
    "Mapper": "textmapping.mapping.mapper",
    "Project": "scriptloom.stored",
    "Refusal": "loomcore.messages.refusal",
    "Script": "alignment.script.structure",
    "clean_steps": "scriptloom.drafting",
    "compare_scripts": "scriptloom.drafting",
    "draw": "alignment.formats.drawing",
    "fine_tune": "scriptloom.drafting",
    "induce": "scriptloom.library",
    "load_predictor": "scriptloom.predicting",
    "map_stories": "scriptloom.library",
    "predict": "scriptloom.predicting",
    "read_labelled_stories": "textmapping.formats.reading",
    "read_links": "scriptloom.library",
    "read_script": "alignment.formats.script_reading",
    "read_sequences": "scriptloom.library",
    "read_stories": "textmapping.formats.reading",
    "saturation": "alignment.induction.saturation",
    "save_predictor": "scriptloom.predicting",
    "score_script": "alignment.script.scoring",
    "train_predictor": "scriptloom.predicting",
    "write_script": "alignment.formats.script_files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'scriptloom' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(_MODULES)
