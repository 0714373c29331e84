"""The tutorial on norms, in each of its three ways."""

import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.data import SAMPLE, run_jobs

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs" / "tutorial-norms.md").read_text()
FINDING = re.compile(r"desk</bdi></b> is mentioned by 0% of <bdi>home</bdi> and \d+% of <bdi>work")


def blocks(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL))


@pytest.mark.slow
@pytest.mark.once
def test_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python"), names := {})
    assert FINDING.search(names["norms"]._repr_html_())
    assert FINDING.search((tmp_path / "tea-break" / "report.html").read_text())
    assert names["steps_with_groups"].place.nunique() == 2


@pytest.mark.slow
@pytest.mark.once
def test_on_the_command_line(project, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = blocks("sh").replace("\\\n", "").replace("~/tea-break", shlex.quote(str(tmp_path)))
    for command in text.splitlines():
        project.run(*shlex.split(command)[1:])
    assert FINDING.search((tmp_path / "norms" / "report.html").read_text())
