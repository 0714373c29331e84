"""A draft's page: its typical sequences, its graph, and how it compares with the crowd's."""

import base64
import io
from mimetypes import guess_type

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from acquisition.corpus.cleaning import free_slug
from loomcore.admin.pages import admin_page, render_page
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from prediction.generator.draft_files import FORMATS, file_name
from prediction.models import StoredDraft
from prediction.services import chat_drafts, drafts
from prediction.services.drafts import MAY_DELETE, MAY_INCLUDE, MAY_VIEW


@admin_page(MAY_VIEW)
def draft_page(request: HttpRequest, draft_id: int) -> HttpResponse:
    # SciPy's statistics are slow to import, and few pages need them.
    from prediction.admin.draft_comparison import comparison_cards

    stored = get_object_or_404(StoredDraft, pk=draft_id)
    draft, scenario = drafts.load_draft(stored), drafts.scenario_of(stored)
    comparison = drafts.compare_with_crowd(stored)
    return render_page(
        request,
        "prediction/draft.html",
        f"Draft: {stored.scenario}",
        stored=stored,
        draft=draft,
        scenario=scenario,
        picture=base64.b64encode(FORMATS["svg"](draft)).decode(),
        comparison=comparison,
        cards=comparison and comparison_cards(comparison),
        included=drafts.copies_of(stored).filter(included=True).count(),
        run=chat_drafts.run_behind(stored),
        formats=list(FORMATS),
    )


@admin_page(MAY_VIEW)
def download(request: HttpRequest, draft_id: int, format: str) -> FileResponse:
    stored = get_object_or_404(StoredDraft, pk=draft_id)
    if format not in FORMATS:
        raise Http404
    content = io.BytesIO(FORMATS[format](drafts.load_draft(stored)))
    name = file_name(free_slug(stored.scenario), format)
    return FileResponse(content, as_attachment=True, filename=name)


@admin_page(MAY_VIEW)
def comparison_file(request: HttpRequest, draft_id: int, name: str) -> HttpResponse:
    from alignment.norms.files import file_content

    stored = get_object_or_404(StoredDraft, pk=draft_id)
    if not (comparison := drafts.compare_with_crowd(stored)):
        raise Http404
    try:
        content = file_content(comparison.statistics, name)
    except Refusal as refusal:
        raise Http404 from refusal
    disposition = content_disposition_header(True, f"{free_slug(stored.scenario)}-draft-{name}")
    return HttpResponse(content, guess_type(name)[0], headers={"Content-Disposition": disposition})


@admin_page(MAY_INCLUDE)
@require_POST
def include(request: HttpRequest, draft_id: int) -> HttpResponse:
    added = drafts.include_draft(get_object_or_404(StoredDraft, pk=draft_id))
    messages.success(request, f"Included {counted(added, 'model-written sequence')}.")
    return redirect("draft", draft_id)


@admin_page(MAY_DELETE)
@require_POST
def delete(request: HttpRequest, draft_id: int) -> HttpResponse:
    drafts.delete_draft(draft_id)
    return redirect("drafts")
