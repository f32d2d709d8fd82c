"""What a browser would find on a page: its links, and what its forms would submit."""

from html.parser import HTMLParser
from urllib.parse import urljoin


class ParsedPage(HTMLParser):
    def __init__(self, url, text):
        super().__init__()
        self.url = url
        self.links = set()
        self.fields = {"get": {}, "post": {}}  # by the form's method: each field's initial values
        self._form, self._textarea, self._select = {}, None, None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name, value = attrs.get("name"), attrs.get("value") or ""
        if tag == "a" and attrs.get("href"):
            self.links.add(urljoin(self.url, attrs["href"]))
        elif tag == "form":
            self._form = self.fields[attrs.get("method", "get")]
        elif tag == "input" and name:
            values = self._form.setdefault(name, [])
            if attrs.get("type") not in ("checkbox", "radio"):
                values.append(value)
            elif "checked" in attrs:
                values.append(value or "on")
        elif tag == "textarea" and name:
            self._textarea = self._form[name] = [""]
        elif tag == "select" and name:
            self._select = self._form[name] = []
        elif tag == "option" and self._select is not None:
            is_default = not self._select
            if is_default or "selected" in attrs:
                self._select[:] = [value]

    def handle_data(self, data):
        if self._textarea:
            self._textarea[0] += data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag == "textarea":
            self._textarea = None
        elif tag == "select":
            self._select = None
