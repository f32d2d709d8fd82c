"""The scorer, agent and model that recorded webhooks call, on one loopback endpoint."""

import json
import threading

from tests.support.endpoint import Raw, Response

TOKENS = {
    "/scorer": "Bearer scorer-secret",
    "/agent": "Bearer agent-secret",
    "/model/chat/completions": "Bearer model-secret",
}


class FakeServices:
    """Each service requires its own secret, so a successful call proves that it was decrypted.

    While `inject_faults` is set, a request body that contains a `fault:` marker gets that fault.
    """

    def __init__(self, *, inject_faults=False):
        self.inject_faults = inject_faults
        self.blocked_paths = set()
        self.unblock = threading.Event()

    def __call__(self, request):
        if request.headers["Authorization"] != TOKENS[request.path]:
            return Response(401)
        if self.inject_faults and (fault := self._inject_fault(request)):
            return fault
        if request.path == "/scorer":
            return {"score": 0.5, "reason": "Très bien.", "metadata": {"z": 2**53 + 1, "a": None}}
        if request.path == "/agent":
            return {"answer": "Paris"}
        is_judge = "response_format" in request.json
        content = json.dumps({"reasoning": "Correct.", "score": 1}) if is_judge else "Paris"
        return {
            "choices": [{"finish_reason": "stop", "message": {"content": content}}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20},
        }

    def _inject_fault(self, request):
        if b"fault:reject" in request.body:
            return Response(400, "Rejected.")
        if b"fault:unavailable" in request.body:
            return Response(503, headers={"Retry-After": 60})
        if b"fault:block" in request.body:
            self.blocked_paths.add(request.path)
            self.unblock.wait()
            return Raw([])
        return None
