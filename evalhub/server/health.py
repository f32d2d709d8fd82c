from django.db import Error
from django.http import HttpRequest, JsonResponse

from evalhub.dispatch import workers

# Cleared by `evalhub serve --no-worker`.
needs_worker = True


def check_health(request: HttpRequest) -> JsonResponse:
    try:
        worker_count = workers.list_live_workers().count()
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    if needs_worker and not worker_count:
        return JsonResponse({"status": "no worker is alive", "workers": 0}, status=503)
    return JsonResponse({"status": "ok", "workers": worker_count})
