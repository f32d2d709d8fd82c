"""The manual's relative links and anchors resolve, and the README lists every page."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
MANUAL_PAGES = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL_PAGES]
PAGES += sorted(ROOT.glob("terraform-provider/docs/**/*.md"))
PARSER = MarkdownIt().enable("table")


def list_links(page):
    """The path and fragment of each relative link or image in `page`."""
    tokens = [child for token in PARSER.parse(page.read_text()) for child in token.children or ()]
    urls = [
        urlsplit(url) for token in tokens if (url := token.attrGet("href") or token.attrGet("src"))
    ]
    return [
        ((page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment)
        for url in urls
        if not url.scheme
    ]


def list_anchors(page):
    """The anchors that GitHub generates for the headings of `page`."""
    tokens = PARSER.parse(page.read_text())
    headings = [
        "".join(child.content for child in tokens[index + 1].children)
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def list_broken_links(page):
    return [
        (path, fragment)
        for path, fragment in list_links(page)
        if not path.exists() or (fragment and fragment not in list_anchors(path))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert list_broken_links(page) == []


def test_a_missing_file_image_or_anchor_is_reported(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Is `it` ready?\n\n[a](#is-it-ready) [b](page.md#absent) [c](absent.md) ![d](absent.png)"
    )
    assert list_broken_links(page) == [
        (page, "absent"),
        (tmp_path / "absent.md", ""),
        (tmp_path / "absent.png", ""),
    ]


def test_the_readme_links_to_every_page():
    linked_paths = {path for path, _ in list_links(ROOT / "README.md")}
    assert MANUAL_PAGES
    assert set(MANUAL_PAGES) - linked_paths == set()
