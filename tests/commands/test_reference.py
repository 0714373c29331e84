import re
from pathlib import Path

import pytest
import typer
from typer.cli import get_docs_for_click
from typer.testing import CliRunner

from scriptloom.cli import app

ROOT = Path(__file__).parents[2]


def reference():
    command = typer.main.get_command(app)
    text = get_docs_for_click(
        obj=command, ctx=typer.Context(command), name="scriptloom", title="Commands"
    )
    return text.strip() + "\n"


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == reference(), "Run `make docs`."


@pytest.mark.parametrize("group", [[], ["campaign"], ["evaluate"], ["release"]])
def test_help_cuts_no_summary_short(group):
    listing = CliRunner().invoke(app, [*group, "--help"]).output.partition("Options:")[2]
    assert listing
    assert "..." not in listing


def test_help_lists_every_command_once_in_the_order_of_a_study():
    listed = re.findall(r"^  ([a-z][a-z-]+)  ", CliRunner().invoke(app, ["--help"]).output, re.M)
    assert sorted(listed) == sorted(typer.main.get_group(app).commands)
    study = ["campaign", "align", "map-stories", "release", "predict"]
    assert [name for name in listed if name in study] == study


def test_every_link_in_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(reference())
