"""Stories in `scriptloom import` and on the upload page. Only an import pays for loading them."""

from acquisition.formats.reading import ReadOptions
from acquisition.services.imports.files import Importer, Store
from loomcore.files.sources import Source


def _claims(source: Source, reading: ReadOptions) -> bool:
    from textmapping.formats.story_files import holds_stories

    return holds_stories(source, reading)


def _read(sources: list[Source], reading: ReadOptions) -> Store:
    from textmapping.services.imports import read_stories

    return read_stories(sources, reading)


STORIES = Importer(_claims, _read)
