def test_saving_an_item_with_the_same_id_updates_it(mcp_client, live):
    live.post("datasets", {"name": "qa"})
    target = {"datasetId": "qa", "id": "q1"}

    mcp_client("save_genai_dataset_item", **target, input={"q": 1})
    mcp_client("save_genai_dataset_item", **target, expectedOutput="yes")

    [item] = mcp_client("read_genai_datasets", datasetId="qa")["data"]
    assert (item["id"], item["input"], item["expectedOutput"]) == ("q1", {"q": 1}, "yes")
