"""What holds for every command: settings, errors, output and start-up."""

import csv
import io
import json
import re

import pytest
import yaml

from evalhub import __version__

HOSTILE = "=1+1 \x1b]0;title\x07 \x9b31m \u202e [bold]x[/bold]"


@pytest.mark.parametrize("line", ["evalhub --version", "oodle --version", "evalhub version"])
def test_the_version_is_printed_without_a_server(cli, line):
    assert cli.run_shell(line, OODLE_DEPLOYMENT="", OODLE_API_KEY="").stdout == f"{__version__}\n"


def test_options_work_at_any_position_and_override_variables(cli, live):
    wrong = {"OODLE_API_KEY": "wrong", "OODLE_INSTANCE": "wrong", "OODLE_DEPLOYMENT": ""}
    line = f"--api-url {live.url}/ ai --api-key {live.key} webhook list --instance {live.instance}"
    assert cli.run(line, **wrong).stdout == "[]\n"


def test_the_instance_defaults_to_the_keys_own(cli, live):
    live.post("datasets", {"name": "ours"})
    assert cli("ds list", OODLE_INSTANCE="")[0]["name"] == "ours"
    assert json.loads(cli.run("whoami").stdout)["instance"] == live.instance


def test_errors_are_explained_on_stderr(cli, live_apis):
    assert "OODLE_DEPLOYMENT" in cli.run_failing("webhooks list", OODLE_DEPLOYMENT="")
    assert "revoked" in cli.run_failing("webhooks list", OODLE_API_KEY="unknown")
    assert "belongs to the instance" in cli.run_failing("webhooks list", OODLE_INSTANCE="default")
    assert "Viewer" in cli.run_failing(
        "datasets create --name x", OODLE_API_KEY=live_apis["viewer"].key
    )
    assert "timeoutSeconds" in cli.run_failing("webhooks create --name x --timeout 0")
    assert "No webhook has the name or id 'x/y'" in cli.run_failing("webhooks get x/y")
    assert "missing.yaml" in cli.run_failing("webhooks create -f missing.yaml")
    assert "nothing to send" in cli.run_failing("webhooks create")
    assert "Did you mean 'webhooks'" in cli.run_failing("webhoks list")


def test_each_format_escapes_server_text(cli, live):
    live.post("datasets", {"name": "one", "description": HOSTILE, "metadata": {"n": 2**70}})
    output = {
        form: cli.run(f"genai datasets list -o {form}").stdout for form in ("json", "yaml", "csv")
    }
    assert (
        json.loads(output["json"]) == yaml.safe_load(output["yaml"]) == live.get("datasets")["data"]
    )
    assert next(csv.DictReader(io.StringIO(output["csv"])))["description"] == f"'{HOSTILE}"

    table = cli.run_on_terminal("datasets list")
    assert re.search(r"name.+itemCount", table)
    assert r"=1+1 \u001b]0;title\u0007 \u009b31m \u202e [bold]x[/bold]" in table
    for line in ("get one", "list -o json", "list -o yaml", "list -o csv"):
        assert not re.search("\x1b]|[\x07\x9b\u202e]", cli.run_on_terminal(f"datasets {line}"))


def test_delete_requires_confirmation(cli, live):
    live.post("datasets", {"name": "one"})
    assert "--force" in cli.run_failing("datasets delete one")
    cli.run_on_terminal("datasets delete one", typed="n\n", status=2)
    assert live.count("datasets") == 1
    assert "Deleted" in cli.run_on_terminal("datasets delete one", typed="y\n")
    assert live.count("datasets") == 0


@pytest.mark.parametrize("line", ["--help", "genai webhooks list", "genai experiments run --help"])
def test_a_command_loads_no_heavy_library(cli, line):
    timings = cli.run(line, PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = set(re.findall(r"\| +(\w+)[\w.]*$", timings, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"django", "mcp", "rich", "yaml", "numpy", "evalhub_terraform"}


def test_no_client_module_imports_django(cli):
    code = """if True:
        import importlib, pkgutil, sys
        for name in ("evalhub.client", "evalhub.cli", "evalhub.mcp"):
            for found in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
                importlib.import_module(found.name)
        print("evalhub.mcp.http" in sys.modules, "django" in sys.modules)
    """
    assert cli.run_shell('python -c "$CODE"', CODE=code).stdout == "True False\n"


def test_the_shell_completes_commands_and_flags(cli):
    def list_completions(words):
        typed = {"COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
        return cli.run("", _EVALHUB_COMPLETE="complete_bash", **typed).stdout.split()

    assert list_completions("evalhub genai exp") == ["experiments"]
    assert list_completions("evalhub genai ds schedule s") == ["set"]
    assert list_completions("evalhub genai experiments run --fail") == ["--fail-on-regression"]


def test_server_commands_and_plugins_receive_their_arguments(cli, tmp_path):
    assert "--port" in cli.run("serve --help", EVALHUB_DATA_DIR=str(tmp_path / "data")).stdout
    assert "--dir" in cli.run("terraform install --help").stdout
