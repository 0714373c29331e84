from dataclasses import replace

import pytest

from acquisition.campaigns.imported_work import find_imported_work
from acquisition.corpus.gathering import FileContent, gather
from acquisition.corpus.identity import writer_digest
from acquisition.corpus.records import SequenceRecord, StepRecord
from acquisition.importing import import_corpus
from tests.support.data import store

pytestmark = pytest.mark.django_db

BOIL = SequenceRecord("making tea", "1", (StepRecord(1, "boil"),), "1")


def store_records(*records):
    return import_corpus(gather([FileContent("file", list(records))]))


def found(file_id):
    return [row.key for rows in find_imported_work(file_id) for row in rows.order_by("id")]


def test_a_writer_is_found_by_each_id_that_any_import_gave_them():
    store_records(replace(BOIL, writer_digests=(writer_digest("Pat@Example.org"),)))
    store_records(replace(BOIL, writer_digests=(writer_digest("A1MADEUP00001X"),)))
    assert found(" pat@example.org") == found("A1MADEUP00001X") == found("1") == ["1"]
    assert found("sam@example.org") == []


def test_an_empty_id_finds_nobody():
    store("boil\npour", "a.txt", scenario="tea")
    assert found(" ") == []
