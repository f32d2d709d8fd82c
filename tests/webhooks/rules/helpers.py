import time

from evalhub.dispatch.models import Work
from evalhub.traces.models import Trace


def list_inputs(scorer):
    return sorted(request.json["input"] for request in scorer.requests)


def get_counts(api, rule):
    """The rule's nonzero counts."""
    return {k: v for k, v in api.get(f"evaluation-rules/{rule['id']}/counts").items() if v}


def simulate_idle_time(run_dispatcher, seconds=7, **options):
    Trace.objects.update(last_arrival=time.time() - seconds)
    Work.objects.update(due_at=0)
    run_dispatcher(**options)
