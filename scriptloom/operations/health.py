"""The health endpoint, for monitors and load balancers."""

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from loomcore.jobs.workers import any_worker_alive


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Report on the database and workers. Contributors need no worker, so none is no failure."""
    try:
        return JsonResponse({"database": True, "worker": any_worker_alive()})
    except DatabaseError:
        return JsonResponse({"database": False, "worker": False}, status=503)
