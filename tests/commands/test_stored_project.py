import os
import signal
import stat
import subprocess
import sys
import urllib.request

import pytest

from tests.support.data import SAMPLE, TEA
from tests.support.project import wait_until

pytestmark = pytest.mark.slow


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def sorted_steps(project, folder):
    project.run("export", "steps", "--out", folder)
    return sorted((folder / "steps.csv").read_text().splitlines())


def test_the_project_gives_the_script_that_induce_gives(project, tmp_path):
    project.run("import", SAMPLE, "--scenario", "making tea")
    project.run("induce", SAMPLE, "--scenario", "making tea", "--out", tmp_path / "direct")
    for cache in ("cold", "warm"):
        project.run("align", "Making Tea")
        project.run("export", "scripts", "--out", tmp_path / cache)
        assert contents(tmp_path / cache).items() >= contents(tmp_path / "direct").items()


def test_align_reports_a_scenario_that_it_cannot_align_and_does_the_rest(project, tmp_path):
    (steps := tmp_path / "steps.csv").write_text(TEA + "a walk,1,1,go\n")
    project.run("import", steps)
    assert '"a walk" has only one sequence' in project.refusal("align")
    assert project.query("SELECT count(*) FROM alignment_scriptversion") == [(1,)]
    assert "Choose from: a walk, making tea" in project.refusal("align", "coffee")


def test_all_of_descript_goes_in_aligns_and_comes_back(corpora, new_project, tmp_path):
    project, other = new_project(), new_project()
    added = project.run("import", corpora / "descript")
    assert "40 scenarios, 3,936 sequences, 32,870 steps" in added
    assert "Nothing is new" in project.run("import", corpora / "descript")
    assert project.run("align").count(" events from ") == 40
    project.run("export", "descript", "--out", tmp_path / "descript")
    assert other.run("import", tmp_path / "descript") == added
    assert sorted_steps(other, tmp_path / "other") == sorted_steps(project, tmp_path / "first")


@pytest.mark.once
def test_the_demo_can_be_repeated_and_leaves_the_real_project_alone(project, tmp_path):
    (steps := tmp_path / "steps.csv").write_text(TEA)
    project.run("import", steps)
    exports = project.home / "demo" / "exports"
    assert "of 30" in project.run("demo", "--no-serve")
    first = contents(exports)
    assert "Nothing is new" in project.run("demo", "--no-serve")
    assert contents(exports) == first
    assert project.query("SELECT count(*) FROM acquisition_sequence") == [(2,)]


@pytest.mark.once
def test_ctrl_c_stops_the_web_server_and_the_worker(project):
    server = project.serve()
    with urllib.request.urlopen(f"{server.url}/static/loomcore/admin.css") as response:
        assert b"--accent" in response.read()
    wait_until(lambda: project.query("SELECT 1 FROM loomcore_worker"))
    link = project.run("campaign", "create", "pilot", "--scenario", "tea").splitlines()[-1]
    assert link.startswith(server.url)
    assert "--port" in project.refusal("serve", "--port", server.url.rpartition(":")[2])
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.process.pid, 0)


@pytest.mark.once
def test_each_project_has_a_private_secret_of_its_own(new_project):
    secrets = []
    for project in (new_project(), new_project()):
        assert (
            project.run(
                "shell", "-v0", "-c", "from django.conf import settings as s; print(s.DEBUG)"
            )
            == "False\n"
        )
        secrets.append((path := project.home / "secret-key").read_text())
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert len(set(secrets)) == 2


def test_opening_the_project_imports_no_pages_broker_migrations_or_arrays(project):
    code = "import sys, scriptloom; scriptloom.Project(); print(*sys.modules)"
    project.run("release", "list")
    output = subprocess.check_output([sys.executable, "-c", code], env=project.env, text=True)
    slow = {"scriptloom.admin", "celery", "scriptloom.migrations", "numpy", "scipy", "networkx"}
    assert not slow & set(output.split())


@pytest.mark.once
def test_a_stopped_worker_leaves_the_whole_database_in_its_file(project):
    project.use_embedded_database().run("release", "list")
    worker = project.start("worker")
    wait_until(lambda: project.query("SELECT name FROM loomcore_worker"))
    wait_until((project.home / "broker.sqlite3").exists)
    worker.terminate()
    assert worker.wait(30) == 0
    assert [path.name for path in project.home.glob("project.*")] == ["project.sqlite3"]


def test_a_forked_child_that_ends_leaves_the_callers_connection_open(project):
    code = """if True:
        import os, sys, scriptloom
        scriptloom.Project()
        from loomcore.models import Job
        Job.objects.count()
        if not os.fork():
            sys.exit()
        os.wait()
        print(Job.objects.count())"""
    assert subprocess.check_output([sys.executable, "-c", code], env=project.env) == b"0\n"
