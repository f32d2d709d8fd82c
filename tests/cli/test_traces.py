import re

from tests.support.spans import build_span


def test_traces_are_listed_filtered_and_continued(cli, live):
    for number in range(5):
        attributes = {"user.id": f"user-{number % 2}", "number": number}
        live.send_spans([build_span(f"Question {number}", attributes=attributes)])

    def list_questions(flags):
        return [trace["input"] for trace in cli(f"traces list {flags}")]

    assert list_questions("--user-id user-1 --start -1h --all") == ["Question 3", "Question 1"]
    assert list_questions("--where number=2 --where user.id --text question") == ["Question 2"]
    cursor = re.search(r"--cursor (\S+)", cli.run("genai traces list --limit 3").stderr)[1]
    assert list_questions(f"--cursor {cursor}") == ["Question 1", "Question 0"]
