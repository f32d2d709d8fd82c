import requests

SESSION_COOKIE = "evalhub_session"


class AdminSession(requests.Session):
    """Submits the admin's forms to a real server without a browser."""

    def __init__(self, server):
        super().__init__()
        self.trust_env = False
        self._base_url = f"{server.url}/admin/"

    def get_page(self, path):
        return self.get(self._base_url + path, allow_redirects=False)

    def submit_form(self, path, **fields):
        self.get_page(path)
        fields["csrfmiddlewaretoken"] = self.cookies["evalhub_csrf"]
        return self.post(self._base_url + path, fields, allow_redirects=False)

    def log_in(self, username, password):
        return self.submit_form("login/", username=username, password=password)
