"""The installed provider, and its process."""

import os
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from acceptance.workspace import Workspace
from evalhub_terraform import install
from evalhub_terraform.commands import app

ANY_RESOURCE = 'resource "oodle_genai_dataset" "any" { name = "any" }'


def test_the_lock_file_is_the_same_on_every_machine(program, tmp_path_factory, monkeypatch):
    first = Workspace(program, tmp_path_factory.mktemp("mine"))
    monkeypatch.setattr(sys, "executable", "/another/virtualenv/bin/python")
    other = Workspace(program, tmp_path_factory.mktemp("theirs"))
    locks = [(each.directory / ".terraform.lock.hcl").read_text() for each in (first, other)]
    assert "h1:" in locks[0]
    assert locks[0] == locks[1]

    other.write(ANY_RESOURCE)  # that virtualenv is gone
    assert "evalhub terraform install" in " ".join(other.run("validate", status=1).split())


def test_the_default_mirror_needs_no_cli_configuration(program, tmp_path, monkeypatch):
    tf = Workspace(program, tmp_path)
    home = tmp_path / "a home's $name"
    monkeypatch.setenv("HOME", str(home))
    tf.write(CliRunner().invoke(app, ["install"]).stdout, "versions.tf")
    # A provider that is found in that directory is never looked for in a registry.
    assert (home / ".terraform.d/plugins" / install.SOURCE).is_dir()
    tf.env["HOME"] = str(home)
    tf.env["TF_DATA_DIR"] = str(tmp_path / "fresh")
    del tf.env["TF_CLI_CONFIG_FILE"]
    tf.write(ANY_RESOURCE)
    tf.write("raise SystemExit('a file of the module was imported')", "grpc.py")
    tf.run("init")
    tf.run("validate")


def test_another_mirror_comes_with_its_cli_configuration(program, tmp_path):
    tf = Workspace(program, tmp_path)
    mirror = tmp_path / "other mirror"
    output = CliRunner().invoke(app, ["install", "--dir", str(mirror)]).stderr
    (tmp_path / "cli.tfrc").write_text(output[output.index("provider_installation") :])
    tf.env["TF_DATA_DIR"] = str(tmp_path / "second")
    tf.write(ANY_RESOURCE)
    tf.run("init")
    tf.run("validate")


def test_the_provider_ends_with_its_parent_and_leaves_nothing(tmp_path):
    [launcher] = install.install_launcher(tmp_path).iterdir()
    command = ["/bin/sh", "-c", '"$0" & wait', launcher]
    env = {"TF_PLUGIN_MAGIC_COOKIE": "any", "PATH": os.defpath}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as parent:
        socket = Path(parent.stdout.readline().split("|")[3])
        assert socket.parent.stat().st_mode & 0o777 == 0o700
        parent.kill()
        assert parent.stdout.read() == ""  # returns once the provider has ended too
    assert not socket.parent.exists()
