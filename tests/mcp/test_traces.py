from tests.support.spans import build_span


def test_traces_are_listed_filtered_and_continued(connect, live):
    for number in range(3):
        live.send_spans([build_span(f"Question {number}", attributes={"session.id": "s1"})])
    live.send_spans([build_span("Question of no session")])
    mcp_client = connect(live)
    first = mcp_client("list_genai_traces", sessionId="s1", limit=2)
    assert [trace["input"] for trace in first["data"]] == ["Question 2", "Question 1"]
    last = mcp_client("list_genai_traces", sessionId="s1", cursor=first["cursor"])
    assert [trace["input"] for trace in last["data"]] == ["Question 0"]
    assert "cursor" not in last
