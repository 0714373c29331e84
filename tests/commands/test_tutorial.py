import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.english
@pytest.mark.once
def test_the_python_tutorial_runs(project, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    assert len(blocks) > 5
    command = [sys.executable, "-c", "\n".join(blocks)]
    subprocess.run(command, cwd=tmp_path, env=project.env, check=True)
    assert (tmp_path / "out" / "tea-scripts-1.0.zip").exists()


@pytest.mark.english
@pytest.mark.once
def test_the_tutorial_s_commands_end_in_a_release(project, tmp_path, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    text = (DOCS / "tutorial.md").read_text().replace("~/tea-study", shlex.quote(str(tmp_path)))
    for command in re.findall(r"^scriptloom (?!serve)(.*)", text, re.MULTILINE):
        project.run(*shlex.split(command))
    assert (tmp_path / "tea-scripts-1.0.zip").exists()
    assert project.query("SELECT count(version_id) FROM textmapping_mapping") == [(4,)]
