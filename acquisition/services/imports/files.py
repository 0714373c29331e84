"""Importing files, the same for every interface. Upper apps register for their own formats."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from acquisition.formats.reading import SUFFIXES, ReadOptions, parse_corpus
from acquisition.formats.report import ImportReport
from acquisition.models import Scenario
from acquisition.services.erased_texts import lock_erasure
from acquisition.services.imports.corpus import import_corpus
from loomcore.files.sources import Source, check_size, unpack
from loomcore.files.tables import Table
from loomcore.messages.refusal import Refusal

Store = Callable[[], ImportReport]


class Importer(NamedTuple):
    """Reads the files of one format, which `claims` recognises."""

    claims: Callable[[Source, ReadOptions], bool]
    read: Callable[[list[Source], ReadOptions], Store]
    """This parses the claimed files, and returns the function that stores them."""


def _read_sequences(
    sources: list[Source], options: ReadOptions, tables: Sequence[Table] = ()
) -> Store:
    corpus = parse_corpus(sources, options, tables)
    kept = {x.variable for file in options.files for x in file.columns if x.variable}
    return lambda: import_corpus(corpus, kept)


_importers: list[Importer] = []


def register_importer(importer: Importer) -> None:
    """Add a format. An importer that is registered later is asked first. The rest are steps."""
    _importers.insert(0, importer)


def uploaded_sources(files: "Sequence[UploadedFile[bytes]]") -> Iterator[Source]:
    if not files:
        raise Refusal("Choose a file to import.")
    for file in files:
        yield from unpack(uploaded_source(file), SUFFIXES)


def uploaded_source(file: "UploadedFile[bytes]") -> Source:
    check_size(str(file.name), file.size or 0)
    return Source(str(file.name), file.read())


def import_sources(
    sources: Iterable[Source],
    options: ReadOptions,
    *,
    tables: Sequence[Table] = (),
    dry_run: bool = False,
) -> ImportReport:
    """Import the files, all or nothing. A dry run reports the same and keeps nothing."""
    claimed: dict[Importer, list[Source]] = {importer: [] for importer in _importers}
    with_steps: list[Source] = []
    for source in options.prepare(sources):
        claims = (files for one, files in claimed.items() if one.claims(source, options))
        next(claims, with_steps).append(source)
    stores = [_read_sequences(with_steps, options, tables)] if with_steps or tables else []
    stores += [one.read(files, options) for one, files in reversed(claimed.items()) if files]
    options.check_variables()
    with transaction.atomic():
        if options.variables:
            lock_erasure()  # Or a text that is erased meanwhile would get values again.
        scenarios_before = Scenario.objects.count()
        reports = [store() for store in stores]
        added = Counter(scenario=Scenario.objects.count() - scenarios_before)
        transaction.set_rollback(dry_run)
    return replace(
        sum(reports, ImportReport(added)),
        is_dry_run=dry_run,
        has_stories=any("story" in report.added for report in reports),
        files=tuple(options.files),
    )
