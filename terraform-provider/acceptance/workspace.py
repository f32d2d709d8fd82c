"""A directory in which the real `terraform` or `tofu` runs, with only a filesystem mirror."""

import json
import os
import subprocess

from evalhub_terraform import install
from evalhub_terraform.hcl import quote_string


class Workspace:
    def __init__(self, program, root, api=None):
        self.program = program
        self.directory = root / "module"
        self.directory.mkdir()
        mirror = root / "mirror"
        install.install_launcher(mirror)
        (root / "cli.tfrc").write_text(
            "provider_installation {\n"
            f"  filesystem_mirror {{ path = {quote_string(str(mirror))} }}\n"
            "}\n"
        )
        # No virtualenv, no PYTHONPATH and no proxy: only what the provider is meant to need.
        self.env = {
            "PATH": os.defpath,
            "HOME": str(root),
            "CHECKPOINT_DISABLE": "1",
            "TF_CLI_CONFIG_FILE": str(root / "cli.tfrc"),
            "TF_CLI_ARGS": "-no-color",
            "TF_INPUT": "0",
        }
        if api:
            self.env |= {
                "OODLE_DEPLOYMENT": api.url,
                "OODLE_INSTANCE": api.instance,
                "OODLE_API_KEY": api.key,
            }
        self.write(install.REQUIRED_PROVIDERS, "versions.tf")
        self.run("init")

    def write(self, text, name="main.tf"):
        (self.directory / name).write_text(text, encoding="utf-8")

    def start(self, *arguments, **env):
        return subprocess.Popen(
            [self.program, *arguments],
            cwd=self.directory,
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def run(self, *arguments, status=0, **env):
        with self.start(*arguments, **env) as process:
            output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    def apply(self, text=None, *arguments):
        """Apply, and assert that a second plan is empty. Returns the apply's output."""
        if text is not None:
            self.write(text)
        output = self.run("apply", "-auto-approve", *arguments)
        self.assert_plan_is_empty()
        return output

    def assert_plan_is_empty(self):
        self.run("plan", "-detailed-exitcode")

    def destroy(self):
        self.run("destroy", "-auto-approve")
        assert self.read_state() == {}

    def run_failing(self, command, **env):
        """The errors of a plan or an apply that must fail, as Terraform's JSON diagnostics."""
        approval = ["-auto-approve"] if command != "plan" else []
        output = self.run(command, "-json", *approval, status=1, **env)
        lines = [json.loads(line) for line in output.splitlines()]
        return [line["diagnostic"] for line in lines if line["@level"] == "error"]

    def read_state_text(self):
        return (self.directory / "terraform.tfstate").read_text(encoding="utf-8")

    def read_state(self):
        """Each managed resource's attributes, by its name in the configuration."""
        return {
            resource["name"]: instance["attributes"]
            for resource in json.loads(self.read_state_text())["resources"]
            if resource["mode"] == "managed"
            for instance in resource["instances"]
        }

    def read_outputs(self):
        outputs = json.loads(self.read_state_text())["outputs"]
        return {name: output["value"] for name, output in outputs.items()}
