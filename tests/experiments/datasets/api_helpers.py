"""Requests that the dataset and schedule tests share."""

import json

from urllib3 import encode_multipart_formdata


def upload_file(api, name, content, *, dataset="qa", route="imports", status=201, **options):
    fields = [("file", (name, content))]
    for option, given in options.items():
        fields += [(option, value) for value in (given if isinstance(given, list) else [given])]
    body, content_type = encode_multipart_formdata(fields)
    path = f"datasets/{dataset}/{route}"
    response = api.request("POST", path, body, headers={"Content-Type": content_type})
    assert response.status_code == status, response.content
    return json.loads(response.content)


def add_item(api, input="question", *, status=201, **fields):
    return api.post("dataset-items", {"datasetName": "qa", "input": input, **fields}, status=status)


def list_items(api, dataset="qa", **query):
    return api.get(f"datasets/{dataset}/items", **{"limit": 200, **query})["data"]


def list_inputs(api, dataset="qa", **query):
    return [item["input"] for item in list_items(api, dataset, **query)]


def create_agent_config(api, url):
    webhook = api.post("webhooks", {"name": "agent", "url": url})
    return {"webhookId": webhook["id"]}
