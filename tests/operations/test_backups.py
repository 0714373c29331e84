import json
import shutil
import subprocess
import zipfile

import pytest
from django.db.migrations.loader import MigrationLoader

from scriptloom.operations import upgrades
from tests.support.data import TEA
from tests.support.project import Project

pytestmark = pytest.mark.slow


def tables(backup):
    """Each row as a value, since PostgreSQL reorders the keys within JSON."""
    archive = zipfile.ZipFile(backup)
    return {
        name: list(map(json.loads, archive.open(name)))
        if name.endswith("jsonl")
        else archive.read(name)
        for name in archive.namelist()
    }


@pytest.fixture
def tea_project(project, tmp_path):
    (steps := tmp_path / "steps.csv").write_text(TEA)
    project.run("import", steps)
    return project


def test_a_project_moves_to_the_embedded_database_and_back(tea_project, new_project, tmp_path):
    header, *rows = TEA.splitlines()
    (grouped := tmp_path / "groups.csv").write_text(
        "\n".join([f"group,{header}", *map("a,{}".format, rows)])
    )
    tea_project.run("import", grouped, "--variable", "group")
    tea_project.run("align")
    tea_project.run("release", "build", "1.0", "--variable", "group", "--allow-rare")
    backups = [tmp_path / f"{number}.zip" for number in range(3)]
    tea_project.run("backup", backups[0])
    for number, other in enumerate([new_project().use_embedded_database(), new_project()]):
        other.run("restore", backups[number])
        other.run("backup", backups[number + 1])
        assert tables(backups[number + 1]) == tables(backups[0])
    assert "the same byte for byte" in other.run("release", "build", "1.0")


def test_nothing_is_overwritten_and_a_damaged_backup_changes_nothing(
    tea_project, new_project, tmp_path
):
    tea_project.run("backup", backup := tmp_path / "backup.zip")
    assert "already there" in tea_project.refusal("backup", backup)
    assert "holds data" in tea_project.refusal("restore", backup)
    data = backup.read_bytes()
    backup.write_bytes(data[:200] + bytes(50) + data[250:])
    assert "Try another copy" in new_project().refusal("restore", backup)


def test_a_backup_goes_without_a_stored_file_only_if_told_to(tea_project, new_project, tmp_path):
    tea_project.run("release", "build", "1.0")
    (out := tmp_path / "out").mkdir()
    tea_project.env["SCRIPTLOOM_FILES"] = str(elsewhere := tmp_path / "elsewhere")
    assert "releases/1.0.zip. Check SCRIPTLOOM_FILES" in tea_project.refusal("backup", out / "a")
    (elsewhere / "releases").mkdir(parents=True)
    (elsewhere / "releases" / "1.0.zip").write_text("another project's release")
    assert "releases/1.0.zip. Check SCRIPTLOOM_FILES" in tea_project.refusal("backup", out / "a")
    assert not list(out.iterdir())

    saving = tea_project.attempt("backup", out / "a", "--allow-missing-files")
    restoring = new_project().attempt("restore", out / "a")
    for result in (saving, restoring):
        assert (result.returncode, result.stderr) == (0, "The backup lacks releases/1.0.zip.\n")
    assert json.loads(tables(out / "a")["manifest.json"])["missing_files"] == ["releases/1.0.zip"]


def test_a_restore_shares_its_own_files_and_replaces_no_others(tea_project, new_project, tmp_path):
    tea_project.run("release", "build", "1.0")
    tea_project.run("backup", backup := tmp_path / "backup.zip")
    bundle = tea_project.home / "files" / "releases" / "1.0.zip"
    ours, other = bundle.read_bytes(), new_project()
    other.env["SCRIPTLOOM_FILES"] = str(tea_project.home / "files")
    bundle.write_text("another project's release")
    assert "differs from the backup's" in other.refusal("restore", backup)
    assert bundle.read_text() == "another project's release"
    bundle.write_bytes(ours)
    assert "and 1 file." in other.run("restore", backup)


def test_a_restore_that_is_killed_half_way_leaves_the_logins(tea_project, new_project, tmp_path):
    tea_project.run("backup", backup := tmp_path / "backup.zip")
    other = new_project()
    other.run("createsuperuser", "--no-input", "--username", "keeper", "--email", "k@example.org")
    dying = f"""if True:
        import os, pathlib
        from scriptloom.services.backups import restore
        load = restore._load_tables
        restore._load_tables = lambda backup: (load(backup), os._exit(9))
        restore.restore_backup(pathlib.Path({str(backup)!r}))"""
    assert other.attempt("shell", "--command", dying).returncode == 9
    assert other.query("SELECT username FROM auth_user") == [("keeper",)]
    other.run("restore", backup)
    assert other.query("SELECT count(*) FROM acquisition_step") == [(8,)]


@pytest.fixture
def small_disk(tmp_path):
    """A folder on a disk of its own, and a function that leaves it so many kB of room."""
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Only root can mount a small disk.")

    def leave(kilobytes):
        (disk / "filler").unlink(missing_ok=True)
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - kilobytes * 1024))

    yield disk, leave
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.faults
def test_a_full_disk_gives_a_message_and_changes_nothing(tea_project, new_project, small_disk):
    disk, leave = small_disk
    tea_project.run("release", "build", "1.0")
    tea_project.run("backup", backup := tea_project.home / "backup.zip")
    for room in (0, 8, backup.stat().st_size // 1024 - 4):
        leave(room)
        assert "No space left" in tea_project.refusal("backup", disk / "backup.zip")
        assert [path.name for path in disk.iterdir()] == ["filler"]

    leave(0)
    other = new_project()
    other.run("createsuperuser", "--no-input", "--username", "keeper", "--email", "k@example.org")
    other.env["SCRIPTLOOM_FILES"] = str(disk)
    assert "No space left" in other.refusal("restore", backup)
    assert other.query("SELECT username FROM auth_user") == [("keeper",)]

    other = Project(disk / "home").use_embedded_database()
    assert "No space left" in other.refusal("restore", backup)
    leave(8_000)
    other.run("createsuperuser", "--no-input", "--username", "keeper", "--email", "k@example.org")
    for room in (0, 40, 300):
        leave(room)
        assert "disk" in other.refusal("restore", backup)
        leave(4_000)
        assert other.query("SELECT username FROM auth_user") == [("keeper",)]
        assert not list(other.home.rglob("1.0.zip"))
    other.run("restore", backup)
    other.close()


@pytest.mark.once
def test_an_embedded_database_is_copied_before_an_upgrade(new_project):
    project = new_project().use_embedded_database()
    project.run("migrate", "acquisition")
    assert "Upgrading" in project.attempt("release", "list").stderr
    (copy,) = (project.home / "backups").iterdir()
    assert b"acquisition_step" in copy.read_bytes()
    assert b"scriptloom_release" not in copy.read_bytes()


def test_the_names_of_files_give_the_migrations_that_django_finds():
    assert upgrades._shipped_migrations() == MigrationLoader(None).disk_migrations.keys()


def test_an_older_version_leaves_a_newer_project_alone(tea_project):
    tea_project.query(
        "INSERT INTO django_migrations (app, name, applied) "
        "VALUES ('alignment', '9999_later', '2030-01-01')"
    )
    assert "A newer Scriptloom" in tea_project.refusal("align")
