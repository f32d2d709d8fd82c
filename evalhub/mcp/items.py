"""The tool that writes dataset items."""

from typing import Any, Literal

from pydantic import Field

from evalhub.client import Client
from evalhub.client.catalog import DATASET, ITEM, find_object
from evalhub.mcp.tool import Tool


class SaveItem(Tool):
    """Add an item to a dataset or, if the dataset has an item with this id, update that item.

    An update keeps the fields it leaves out. Needs the Editor role.
    """

    tool_name = "save_genai_dataset_item"
    read_only = False

    dataset_id: str
    id: str | None = Field(None, description="Unique in the instance. Default: generated.")
    input: Any = Field(None, description="What the agent is given, as any JSON.")
    expected_output: Any = None
    metadata: Any = None
    status: Literal["ACTIVE", "ARCHIVED"] | None = None
    source_trace_id: str | None = Field(None, description="Without input: copy its question.")

    def execute(self, client: Client) -> Any:
        fields = self.model_dump(by_alias=True, exclude_none=True, exclude={"dataset_id"})
        dataset = find_object(client, DATASET, self.dataset_id)
        return client.post(ITEM.route, {"datasetName": dataset["name"], **fields})
