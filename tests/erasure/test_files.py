"""With real processes: no byte of the project's folder holds the text once erasure says so."""

import os
import signal
import sqlite3
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks.campaign_crowd import STORED, Robot
from tests.erasure.writers import HEADER, PAT, steps_of
from tests.support.data import SAMPLE
from tests.support.project import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.once]

STEPS = ["fill the kettle", "boil the water", "get a mug", "add a tea bag", "pour the water"]
FINISHING = "SELECT message FROM loomcore_job WHERE kind = 'finish-erasure' ORDER BY id"
STOP_WHILE_BUILDING = """
import os, signal
from scriptloom.exports.release import bundle
write = bundle.write_contents
def write_and_stop(*given):
    counts = write(*given)
    print("written", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
    return counts
bundle.write_contents = write_and_stop
from loomcore.jobs.outcomes import outcome_of
from scriptloom.services.releases import request_release
outcome_of(request_release("1.0"))
"""


@pytest.fixture
def project(project, tmp_path):
    """Has a sequence of Pat's, who pours zanzibar. Its temporary files are in `tmp_path`."""
    project.use_embedded_database().env["TMPDIR"] = str(tmp_path)
    (table := tmp_path / "steps.csv").write_text(HEADER + steps_of(PAT, "zanzibar"))
    project.run("import", SAMPLE, table, "--scenario", "making tea")
    table.unlink()
    return project


def holding(*folders, word=b"zanzibar"):
    """The names of the files that hold the word, also inside an archive."""

    def holds(path):
        if not zipfile.is_zipfile(path):
            return word in path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            return any(word in archive.read(name) for name in archive.namelist())

    return sorted(
        x.name for folder in folders for x in folder.rglob("*") if x.is_file() and holds(x)
    )


def release_in_hand(project):
    """A build that has written its files, and stands still with the database open."""
    process = project.start("shell", "-v0", "-c", STOP_WHILE_BUILDING)
    assert process.stdout.readline() == "written\n"
    os.waitpid(process.pid, os.WUNTRACED)
    return process


@contextmanager
def reading(project):
    """As a backup does."""
    with closing(sqlite3.connect(project.home / "project.sqlite3")) as database:
        database.execute("BEGIN")
        database.execute("SELECT count(*) FROM acquisition_step").fetchall()
        yield
        database.rollback()


def test_erasing_during_a_release_waits_for_it_while_contributors_go_on(project, tmp_path):
    options = ("--scenario", "making tea", "--quota", 50, "--open")
    link = urlsplit(project.run("campaign", "create", "more", *options).splitlines()[-1]).path
    port = urlsplit(project.serve().url).port
    build = release_in_hand(project)
    erasure = project.start("erase", PAT)
    wait_until(lambda: project.query(FINISHING))
    for number in range(10):
        assert Robot(port).take_part(link, f"p{number}", STEPS, assets=False) == STORED
    assert erasure.poll() is None

    build.send_signal(signal.SIGCONT)
    assert "Erased 1 imported sequence." in erasure.communicate(timeout=60)[0]
    assert erasure.returncode == 0
    assert holding(project.home, tmp_path) == []
    assert build.wait(60) != 0


def test_an_erasure_that_has_to_wait_says_so_and_a_worker_finishes_it(project):
    with reading(project):
        result = project.attempt("erase", PAT, "--wait", 0)
        assert result.returncode != 0
        assert "isn't finished" in result.stdout and "Erased" not in result.stdout
        assert "still in the database's file" in result.stderr
        project.start("worker")
        wait_until(lambda: "try again" in str(project.query(FINISHING)))
    wait_until(lambda: ("The text is gone",) in project.query(FINISHING))
    assert holding(project.home) == []


@pytest.mark.parametrize("remedy", ["erase", "worker"])
def test_the_folder_of_a_killed_release_goes(project, tmp_path, remedy):
    build = release_in_hand(project)
    scratch = project.home / "files" / "scratch"
    assert "steps.csv" in holding(scratch) and not holding(tmp_path)
    assert scratch.stat().st_mode & 0o077 == 0
    project.query("UPDATE loomcore_job SET cancel_requested = true")
    build.kill()
    build.wait()
    if remedy == "erase":
        project.run("erase", PAT)
        assert holding(project.home) == []
    else:
        project.start("worker")
    wait_until(lambda: not list(scratch.iterdir()))


def test_the_copies_from_before_an_upgrade_go(project):
    project.run("migrate", "scriptloom", "0002")
    project.run("release", "list")
    (copy, *_) = (backups := project.home / "backups").iterdir()
    (backups / ".0123456789abcdef.part").write_bytes(copy.read_bytes())
    (backups / "notes.txt").write_text("The owner's own file.")
    assert copy.name in holding(project.home)
    assert "copies from before upgrades" in project.run("erase", PAT)
    assert holding(project.home) == []
    assert [path.name for path in backups.iterdir()] == ["notes.txt"]


def test_it_names_the_copies_that_it_cannot_reach(project, tmp_path):
    project.run("backup", backup := tmp_path / "monday.zip")
    project.run("export", "steps", "--out", exported := tmp_path / "export")
    fetched = Path(project.run("release", "build", "1.0", "--out", tmp_path).splitlines()[-1])
    project.run("backup", deleted := tmp_path / "tuesday.zip")
    deleted.rename(cut_off := tmp_path / ".0123456789abcdef.part")
    (earlier := tmp_path / "scriptloom-release-abcd").mkdir()
    said = project.run("erase", PAT)
    assert "Withdrew 1 release (1.0)" in said
    assert all(f": {path}\n" in said for path in (backup, exported, fetched, cut_off, earlier))
    assert str(deleted) not in said
    assert holding(project.home) == []


def test_no_copy_stays_of_a_row_that_sqlite_moved_between_pages(project):
    """SQLite leaves such copies in the free middle of a page, whatever `secure_delete` says."""
    path = project.home / "project.sqlite3"
    ((root,),) = project.query("SELECT rootpage FROM sqlite_master WHERE name = 'loomcore_worker'")
    ((size,),) = project.query("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((root - 1) * size + size // 2)
        file.write(b"pour the zanzibar")
    project.run("erase", PAT)
    assert holding(project.home) == []
    assert project.query("PRAGMA integrity_check") == [("ok",)]
