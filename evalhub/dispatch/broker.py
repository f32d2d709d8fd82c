import time

from django.db import Error, connection, transaction
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ


class ClusterBroker(ORM):  # type: ignore[misc]
    """Serves a cluster its own tasks and the shared ones, acknowledging each at pick-up.

    django-q2 would otherwise deliver a long task again while it still runs. Losing a task is
    harmless: work is stored in rows, and periodic jobs are scheduled again.
    """

    own_queue = ""

    def dequeue(self) -> list[tuple[None, str]] | None:
        try:
            waiting = OrmQ.objects.filter(key__in=[self.own_queue, self.list_key]).order_by("id")
            for task_id, payload in waiting.values_list("id", "payload")[:1]:
                with transaction.atomic():
                    deleted_count, _ = OrmQ.objects.filter(id=task_id).delete()
                return [(None, payload)] if deleted_count else None
        except Error:
            connection.close()  # the dispatcher reports the outage
        time.sleep(Conf.POLL)
        return None
