"""A backup that is wrong in any way is refused, and the project that was to take it stays."""

import hashlib
import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import connection

from acquisition.models import Contributor, Scenario, Step
from loomcore.messages.refusal import Refusal
from loomcore.storage.copies import copies_out_of_reach
from scriptloom.models import Release
from scriptloom.services.backups import save
from scriptloom.services.backups.checks import checked_backup
from scriptloom.services.backups.restore import restore_backup
from tests.support.data import store

pytestmark = pytest.mark.django_db(transaction=True)

FORMAT_1 = Path(__file__).parent / "stored" / "0.1.0.zip"
STEP = "acquisition.step"
STEPS, BUNDLE = f"tables/{STEP}.jsonl", "files/releases/1.0.zip"


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return settings.MEDIA_ROOT


@pytest.fixture
def release():
    release = Release(version="1.0", state="built")
    release.bundle.save("1.0.zip", ContentFile(b"a bundle"))
    return release


@pytest.fixture
def backup(release, tmp_path):
    """Of a project that is then emptied, and gets a login of its own."""
    store()
    save.back_up(path := tmp_path / "backup.zip")
    release.bundle.delete()
    release.delete()
    Scenario.objects.all().delete()
    User.objects.create_user("keeper")
    return path


class Copy(dict):
    """A backup's members, to change and to write again as a sound zip archive."""

    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            super().__init__({name: archive.read(name) for name in archive.namelist()})
        self.manifest = json.loads(self.pop("manifest.json"))
        self.tables = self.manifest["tables"]

    def set_cell(self, label, column, value):
        """In the last row, with a checksum to match."""
        *rows, last = map(json.loads, self[member := f"tables/{label}.jsonl"].splitlines())
        last[self.tables[label]["columns"].index(column)] = value
        self[member] = "".join(json.dumps(row) + "\n" for row in [*rows, last]).encode()
        self.tables[label]["sha256"] = hashlib.sha256(self[member]).hexdigest()

    def save(self, path):
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in (self | {"manifest.json": json.dumps(self.manifest)}).items():
                archive.writestr(name, data)
        return path


DAMAGE = [
    (lambda x: x.update({STEPS: x[STEPS].partition(b"\n")[2]}), r"step has \d+ rows, not"),
    (lambda x: x.pop(STEPS), "lacks the table acquisition.step"),
    (lambda x: (x.pop(STEPS), x.tables.pop(STEP)), "lacks the table acquisition.step"),
    (lambda x: x.tables.update({"auth.other": x.tables[STEP]}), "make no table auth.other"),
    (lambda x: x.tables[STEP]["columns"].pop(), "columns of acquisition.step"),
    (lambda x: x.tables[STEP].update(rows="many"), "manifest is damaged. At tables"),
    (lambda x: x.manifest.update(migrations=[], tables={}), "lacks migrations"),
    (lambda x: x.manifest.update(format=99, tables=None), "Upgrade first"),
    (lambda x: x.manifest["migrations"].append(["alignment", "9999_later"]), "Upgrade first"),
    (lambda x: x.manifest.clear(), "This is no backup"),
    (lambda x: x.pop(BUNDLE), "lacks releases/1.0.zip"),
    (lambda x: x.update({BUNDLE: b"A bundle"}), "releases/1.0.zip doesn't match its checksum"),
    (lambda x: x.update({"files/../outside": b"x"}), "leads outside"),
    (lambda x: x.set_cell("scriptloom.release", "bundle", "/outside"), "leads outside"),
    (lambda x: x.set_cell(STEP, "position", "third"), "table acquisition.step can't be read"),
    (lambda x: x.set_cell(STEP, "text", None), "table acquisition.step can't be read"),
    (lambda x: x.set_cell(STEP, "sequence_id", 10**6), "links between its tables"),
]


def check_that_nothing_changed(files):
    assert [user.username for user in User.objects.all()] == ["keeper"]
    assert not Step.objects.exists()
    assert not [path for path in files.rglob("*") if path.is_file()]


@pytest.mark.parametrize("format", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_each_kind_of_damage_is_named_and_changes_nothing(backup, files, tmp_path, format):
    for damage, message in DAMAGE:
        damage(copy := Copy(FORMAT_1 if format == 1 else backup))
        with pytest.raises(Refusal, match=message):
            restore_backup(copy.save(tmp_path / "damaged.zip"))
        check_that_nothing_changed(files)


def test_erasure_can_name_a_backup(backup):
    assert f"Backup: {backup}" in copies_out_of_reach()


def test_a_changed_word_fails_its_checksum(backup):
    copy = Copy(backup)
    copy[STEPS] = copy[STEPS].replace(b"Boil", b"Foil")
    with pytest.raises(Refusal, match=r"acquisition\.step doesn't match its checksum"):
        restore_backup(copy.save(backup))


@pytest.mark.slow
@pytest.mark.once
def test_an_archive_with_any_byte_changed_is_refused_or_still_the_same(backup):
    whole, members, chance, refused = backup.read_bytes(), Copy(backup), random.Random(0), 0
    directory = whole.index(b"PK\1\2")
    entry = whole.rindex(b"PK\1\2")  # Each field of one entry, and the end of the archive.
    places = [*range(60), *chance.sample(range(directory), 40), *range(entry, len(whole))]
    damaged = [whole[:x] + bytes([whole[x] ^ 0xFF]) + whole[x + 1 :] for x in places]
    for data in [*damaged, b"", whole[:-1], whole[: len(whole) // 2], whole[100:]]:
        backup.write_bytes(data)
        try:
            with checked_backup(backup, allow_missing_files=False):
                assert Copy(backup) == members
        except Refusal:
            refused += 1
    assert refused > len(places) / 2


@pytest.mark.slow
def test_an_earlier_backup_that_lacks_a_file_restores_if_told_to(project, tmp_path):
    del (copy := Copy(FORMAT_1))[BUNDLE]
    copy.save(path := tmp_path / "lacking.zip")
    assert "add --allow-missing-files" in project.refusal("restore", path)
    assert "and 0 files." in project.run("restore", path, "--allow-missing-files")
    assert project.query("SELECT count(*) FROM acquisition_step") == [(13,)]


def test_a_restore_replaces_no_contributors_whose_scenarios_are_gone(backup):
    Contributor.objects.create(platform="prolific", platform_id="P1")
    with pytest.raises(Refusal, match="holds data"):
        restore_backup(backup)


def test_a_file_that_goes_with_its_row_during_a_backup_is_not_lost(release, tmp_path, monkeypatch):
    write_file = save._write_file

    def withdraw():
        release.bundle.delete()
        connection.close()

    def withdraw_and_write(*arguments):
        with ThreadPoolExecutor() as other:
            other.submit(withdraw).result()
        return write_file(*arguments)

    monkeypatch.setattr(save, "_write_file", withdraw_and_write)
    saved = save.back_up(tmp_path / "backup.zip")
    assert (saved.files, saved.missing_files) == ({}, [])
    assert b"releases/" not in Copy(tmp_path / "backup.zip")["tables/scriptloom.release.jsonl"]
