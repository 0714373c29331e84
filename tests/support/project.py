"""A stored project, driven through the real command line."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import psycopg2

# Migrating takes two seconds, so a project that begins with one of these copies a migrated
# database. Any other first command, such as `serve`, meets a project that doesn't exist yet.
BEGIN_WITH_A_COPY = {"campaign", "createsuperuser", "import", "release", "restore", "shell"}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It didn't happen in time."
        time.sleep(0.05)
    return result


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    password: str


class Project:
    def __init__(self, home, templates=None):
        self.home, self._templates = home, templates
        self.env = os.environ | {"SCRIPTLOOM_HOME": str(home)}
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self._processes = []
        self._database = self._url = None
        if server := os.environ.get("TEST_DATABASE_URL"):
            self._database = f"project_{uuid.uuid4().hex}"
            _on_server(f"CREATE DATABASE {self._database}")
            self._url = urlsplit(server)._replace(path=self._database).geturl()
            self.env["DATABASE_URL"] = self._url

    def attempt(self, *arguments):
        command = self._prepare(arguments)
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=600)

    def run(self, *arguments):
        """The output of a command that must succeed."""
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refusal(self, *arguments):
        """The message of a command that must refuse."""
        result = self.attempt(*arguments)
        assert result.returncode != 0, result.stdout
        assert "Traceback" not in result.stderr, result.stderr
        return result.stderr

    def start(self, *arguments):
        """Run a command in the background, in a process group of its own."""
        command = self._prepare(arguments)
        process = subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        self._processes.append(process)
        return process

    def serve(self, command="serve"):
        """Serve on a free port. The first start of a project prints the password."""
        process, output = self.start(command, "--port", 0), ""
        while "Password: " not in output:
            output += (line := process.stdout.readline())
            assert line, output
        url = re.search(r"http://[\d.:]+", output)[0]
        return Server(process, url, re.search(r"Password: (\S+)", output)[1])

    def use_embedded_database(self):
        self.env.pop("DATABASE_URL", None)
        return self

    def query(self, sql):
        if "DATABASE_URL" in self.env:
            connection = psycopg2.connect(self.env["DATABASE_URL"])
        else:
            connection = sqlite3.connect(self.home / "project.sqlite3", timeout=30)
        with closing(connection), connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def close(self):
        for process in self._processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        if self._database:
            _on_server(f"DROP DATABASE {self._database} WITH (FORCE)")

    def _prepare(self, arguments):
        templates, self._templates = self._templates, None
        if templates and BEGIN_WITH_A_COPY & set(arguments[:1]) and not any(self.home.iterdir()):
            self._copy_database(templates)
        return [sys.executable, "-m", "scriptloom", *map(str, arguments)]

    def _copy_database(self, templates):
        if "DATABASE_URL" not in self.env:
            shutil.copy(templates.migrated(embedded=True).home / "project.sqlite3", self.home)
        elif self.env["DATABASE_URL"] == self._url:
            template = templates.migrated(embedded=False)._database
            _on_server(f"DROP DATABASE {self._database}")
            _on_server(f"CREATE DATABASE {self._database} TEMPLATE {template}")


class Templates:
    """An empty project for each kind of database, which a real first command has set up."""

    def __init__(self, new_folder):
        self._new_folder, self._projects = new_folder, {}

    def migrated(self, *, embedded):
        if embedded not in self._projects:
            project = Project(self._new_folder("template"))
            if embedded:
                project.use_embedded_database()
            project.run("release", "list")
            self._projects[embedded] = project
        return self._projects[embedded]

    def close(self):
        for project in self._projects.values():
            project.close()


def _on_server(sql):
    with closing(psycopg2.connect(os.environ["TEST_DATABASE_URL"])) as connection:
        connection.autocommit = True
        connection.cursor().execute(sql)
