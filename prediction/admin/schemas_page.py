"""The Schemas page, which draws the narrative schemas of the project's typed chains."""

from base64 import b64encode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from loomcore.admin.pages import admin_page, render_page
from loomcore.messages.refusal import Refusal
from prediction.services.forecasts import project_schemas
from prediction.services.predictors import MAY_PREDICT


@admin_page(MAY_PREDICT)
def schemas_page(request: HttpRequest) -> HttpResponse:
    from prediction.schemas.schema import draw_schema, schemas_json

    try:
        schemas = project_schemas()
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("predictors")
    if "json" in request.GET:
        headers = {"Content-Disposition": 'attachment; filename="schemas.json"'}
        return HttpResponse(schemas_json(schemas), "application/json", headers=headers)
    drawn = [(schema, b64encode(draw_schema(schema)).decode()) for schema in schemas]
    return render_page(request, "prediction/schemas.html", "Narrative schemas", drawn=drawn)
