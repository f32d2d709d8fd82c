from rest_framework import serializers

from evalhub.api.serializers import Integer, Json, Text
from evalhub_terraform import schema
from evalhub_terraform.generator import files
from evalhub_terraform.generator.attributes import build_schema
from evalhub_terraform.generator.table import RESOURCES

REMEDY = "Run: PYTHONPATH=terraform-provider python -m evalhub_terraform.generator"


def test_the_schema_and_the_docs_are_not_stale():
    written = [schema.SCHEMA_FILE, *files.DOCS.rglob("*.md")]
    assert {file: file.read_text(encoding="utf-8") for file in written} == files.generate_files(), (
        REMEDY
    )
    assert schema.load_schema() == build_schema()


def test_every_attribute_is_described():
    bare = [
        f"{name}.{attribute.name}"
        for name, resource in build_schema().resources.items()
        for attribute in resource.attributes
        if not attribute.description
    ]
    assert bare == []


def test_a_new_api_field_becomes_an_attribute(monkeypatch):
    entry = RESOURCES["oodle_genai_webhook"]
    declared = {
        **entry.serializer._declared_fields,
        "burst_size": Integer(default=3, min_value=1, max_value=9, help_text="Calls at once."),
        "owners": serializers.ListField(child=Text(), required=False),
        "extras": Json(required=False),
    }
    monkeypatch.setattr(entry.serializer, "_declared_fields", declared)
    fields = [*entry.serializer.Meta.fields, "burst_size", "owners", "extras"]
    monkeypatch.setattr(entry.serializer.Meta, "fields", fields)

    webhook = build_schema().resources["oodle_genai_webhook"]
    assert webhook.get_attribute("burst_size") == schema.Attribute(
        name="burst_size",
        field="burstSize",
        type="number",
        description="Calls at once.",
        optional=True,
        computed=True,
        default=3,
        integer=True,
        minimum=1,
        maximum=9,
    )
    assert webhook.get_attribute("owners").type == ["list", "string"]
    assert webhook.get_attribute("extras").json
