"""An OAuth2 authorization server for the client credentials grant."""

from base64 import b64decode
from urllib.parse import parse_qsl, unquote_plus

from tests.support.endpoint import Response

CLIENT_ID, CLIENT_SECRET = "eval:client", "s3cret+with/odd=chars %"


class TokenServer:
    """`method` is where it accepts the client's secret: basic or post."""

    def __init__(self, serve, method="basic", expires_in=3600):
        self.method, self.expires_in = method, expires_in
        self.tokens, self.revoked = [], set()
        self.endpoint = serve(self.issue_token)
        self.fields = {
            "oauthTokenUrl": f"{self.endpoint.url}/token",
            "oauthClientId": CLIENT_ID,
            "oauthClientSecret": CLIENT_SECRET,
            "oauthScope": "agent.run agent.read",
        }

    def issue_token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"
        assert (form["grant_type"], form["scope"]) == ("client_credentials", "agent.run agent.read")
        client = [form.get("client_id"), form.get("client_secret")]
        if self.method == "basic":
            pair = b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
            client = list(map(unquote_plus, pair.decode().split(":")))
        if client != [CLIENT_ID, CLIENT_SECRET]:
            return Response(401, {"error": "invalid_client"})
        self.tokens.append(token := f"access-token-{len(self.tokens)}-value")
        return {"access_token": token, "token_type": "Bearer", "expires_in": self.expires_in}

    def protect(self, respond):
        """`respond`, behind a check of the Bearer token."""

        def check_token(request):
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            is_valid = token in self.tokens and token not in self.revoked
            return respond(request) if is_valid else Response(401, f"Rejected {token}")

        return check_token
