def test_a_webhook_with_a_protocol(cli, endpoint):
    endpoint.respond = lambda request: {"answer": request.json["assistant_id"]}
    cli(f"webhooks create --name a --url {endpoint.url} --protocol langgraph --agent-name support")
    assert cli("webhooks test a --input Hello")["output"] == "support"
