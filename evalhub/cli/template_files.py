"""A template as files: its settings, and beside them its code or prompt."""

from pathlib import Path

from evalhub.cli.inputs import confirm_action, read_document, read_text
from evalhub.cli.session import get_client
from evalhub.client import Json
from evalhub.client.catalog import TEMPLATE, WEBHOOK, find_object, omit_none, resolve_references
lazy from evalhub.cli.yamltext import dump_yaml

SETTINGS_FILE = "template.yaml"
TEXT_FILES = {"sourceCode": "evaluate.py", "prompt": "prompt.txt"}

# The server's own fields. Without ids, one directory can be pushed to several instances.
_OMITTED_FIELDS = ("id", "version", "managed", "category", "createdBy", "createdAt", *TEXT_FILES)
# The API keeps a field that an update omits, so a directory supplies these for what it lacks.
_DEFAULTS: Json = {
    **dict.fromkeys(("description", "scoreType", "cleanValue", "sourceCodeLanguage"), ""),
    **dict.fromkeys(("webhookId", "requestTemplate", *TEXT_FILES), ""),
    **dict.fromkeys(("outputSchema", "modelParams", "params")),
    "higherIsBetter": True,
    "vars": [],
}


def is_template_directory(directory: Path) -> bool:
    return (directory / SETTINGS_FILE).is_file()


def read_template(directory: Path) -> Json:
    """Every field of the template, so that an update makes it equal to the directory."""
    texts = {field: directory / name for field, name in TEXT_FILES.items()}
    settings = resolve_references(
        get_client(), read_document(directory / SETTINGS_FILE), TEMPLATE.references
    )
    settings |= {field: read_text(file) for field, file in texts.items() if file.exists()}
    return _DEFAULTS | omit_none(**settings)


def write_template(template: Json, directory: Path) -> None:
    settings = {
        name: value
        for name, value in template.items()
        if name not in _OMITTED_FIELDS and value not in (None, "", [], {})
    }
    if template["type"] == "webhook":
        settings.pop("modelParams", None)  # a second copy of webhookId and requestTemplate
        settings["webhookId"] = find_object(get_client(), WEBHOOK, template["webhookId"])["name"]
    files = {name: template[field] for field, name in TEXT_FILES.items() if template[field]}
    files[SETTINGS_FILE] = dump_yaml(settings)
    if existing := [name for name in files if (directory / name).exists()]:
        confirm_action(f"Overwrite {' and '.join(existing)} in {directory}?")
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (directory / name).write_bytes(text.encode())
