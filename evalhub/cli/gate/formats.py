"""A report as terminal text, Markdown and JUnit XML."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO
from urllib.parse import quote
from xml.etree import ElementTree

from evalhub.cli.escaping import escape_for_log, escape_markdown, escape_unsafe
from evalhub.cli.gate.report import Report, Table
from evalhub.cli.output import format_row, print_table

MAX_REPORT_CELL_LENGTH = 400

_JUNIT_TAGS = {"failed": "failure", "undecided": "error", "skipped": "skipped"}


def print_report(report: Report, stream: TextIO) -> None:
    print(escape_for_log(report.name), file=stream)
    print_parts(report.build_parts(), stream)
    print_parts(filter(None, [report.outcome and f"Gate {report.outcome}.", report.link]), stream)


def print_parts(parts: Iterable[str | Table], stream: TextIO) -> None:
    for part in parts:
        if isinstance(part, str):
            print(f"\n{escape_for_log(part)}", file=stream)
        elif part.rows:
            print(f"\n{escape_for_log(part.title)}", file=stream)
            print_table(list(part.columns), _format_rows(part), stream)


def render_markdown(report: Report) -> str:
    outcome = f": gate {report.outcome}" if report.outcome else ""
    blocks = [f"## {escape_markdown(report.name)}{outcome}"]
    for part in report.build_parts():
        if isinstance(part, str):
            blocks.append(escape_markdown(part))
        elif part.rows:
            lines = [part.columns, ["---"] * len(part.columns), *_format_rows(part)]
            table = "\n".join(f"| {' | '.join(map(escape_markdown, line))} |" for line in lines)
            blocks += [f"### {escape_markdown(part.title)}", table]
    if report.link:
        blocks.append(f"[Open in evalhub]({quote(report.link, safe=':/?=&%[]')})")
    return "\n\n".join(blocks) + "\n"


def render_junit(report: Report) -> bytes:
    counts = Counter(check["outcome"] for check in report.checks)
    totals = {
        "tests": str(len(report.checks)),
        "failures": str(counts["failed"]),
        "errors": str(counts["undecided"]),
    }
    root = ElementTree.Element("testsuites", totals)
    skipped = str(counts["skipped"])
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name=escape_unsafe(report.name), skipped=skipped
    )
    # CI identifies a test by class and name, so the class is the dataset and not the run.
    dataset = escape_unsafe(report.run["datasetName"]) if report.run else "evalhub"
    for check in report.checks:
        case = ElementTree.SubElement(
            suite, "testcase", classname=dataset, name=escape_unsafe(check["name"])
        )
        text = escape_unsafe(f"{check['detail']}\n{report.link or ''}".strip())
        if tag := _JUNIT_TAGS.get(check["outcome"]):
            ElementTree.SubElement(case, tag, message=escape_unsafe(check["detail"])).text = text
        else:
            ElementTree.SubElement(case, "system-out").text = text
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document


def _format_rows(table: Table) -> Iterator[list[str]]:
    return (format_row(row, table.columns, MAX_REPORT_CELL_LENGTH) for row in table.rows)
