"""The API calls for importing and exporting files."""

from django.http import FileResponse, HttpRequest
from ninja import Field, File, Form, Query, Router, Schema, UploadedFile

from acquisition.formats.column_roles import parse_roles
from acquisition.formats.reading import ReadOptions
from acquisition.formats.report import ImportReport
from acquisition.services.imports.files import import_sources, uploaded_source, uploaded_sources
from acquisition.services.imports.joins import JoinOptions, join_variables
from acquisition.services.variables import MAY_SEE_VARIABLES
from scriptloom.admin.downloads import export_response
from scriptloom.api.access import Needs, caller

router = Router()


class ImportOptions(Schema):
    scenario: str = Field("", description="The scenario of files that name none.")
    column: list[str] = Field([], description="What a column holds, as `TITLE=ROLE`.")
    variable: list[str] = Field([], description="The columns to keep as variables.")
    stories: bool = Field(False, description="Read text files as stories.")
    encoding: str = Field("", description="That of files that aren't UTF-8, such as `cp1250`.")
    consent_value: list[str] = Field([], description="The answers that give consent.")
    dry_run: bool = False


class VariableOptions(Schema):
    variable: list[str] = Field(description="The columns to keep as variables.")
    id: str = Field("", description="The column of ids. By default, it is found.")
    scenario: str = ""
    shown_ids: bool = Field(False, description="The ids are the project's own.")
    encoding: str = ""
    dry_run: bool = False


class ImportOut(Schema):
    summary: str
    added: dict[str, int]
    notes: list[str]
    reading: list[str] = Field(description="The columns used and ignored, and the first sequence.")


@router.post("/imports", response=ImportOut, auth=Needs("acquisition.add_sequence"))
def import_files(
    request: HttpRequest, files: File[list[UploadedFile]], options: Form[ImportOptions]
) -> ImportOut:
    """Takes what `scriptloom import` takes. All or nothing is stored, and only what is new."""
    reading = ReadOptions(
        options.scenario or None,
        parse_roles(options.column),
        options.stories,
        options.encoding or None,
        options.consent_value,
        options.variable,
    )
    return _told(import_sources(uploaded_sources(files), reading, dry_run=options.dry_run))


@router.post("/variables", response=ImportOut, auth=Needs(MAY_SEE_VARIABLES))
def add_variables(
    request: HttpRequest, file: File[UploadedFile], options: Form[VariableOptions]
) -> ImportOut:
    """Joins a table's columns to the stored sequences and stories, as `variables add` does."""
    joining = JoinOptions(
        options.variable, options.id, options.scenario, options.shown_ids, options.encoding or None
    )
    return _told(join_variables(uploaded_source(file), joining, dry_run=options.dry_run))


def _told(report: ImportReport) -> ImportOut:
    return ImportOut(
        summary=str(report), added=report.added, notes=list(report.notes), reading=report.reading
    )


@router.get("/exports/{format}", auth=Needs("acquisition.view_sequence"))
def export_files(
    request: HttpRequest, format: str, scenario: Query[list[str] | None] = None
) -> FileResponse:
    """A format of `scriptloom export`, as a CSV table or a zip archive."""
    return export_response(format, scenario or [], caller(request))
