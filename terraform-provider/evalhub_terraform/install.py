"""Installs the provider into a filesystem mirror.

Terraform hashes the provider's directory into the lock file. That directory therefore contains only
a launcher that is identical everywhere, and the machine-specific paths are in a file beside it.
"""

import platform
import shlex
import sys
import sysconfig
from pathlib import Path

import evalhub
from evalhub_terraform.hcl import quote_string

SOURCE = "terraform.local/evalhub/oodle"
DEFAULT_MIRROR = Path("~/.terraform.d/plugins")

REQUIRED_PROVIDERS = f"""\
terraform {{
  required_providers {{
    oodle = {{
      source  = "{SOURCE}"
      version = ">= {evalhub.__version__}"
    }}
  }}
}}
"""

# Any change to these bytes changes the hash in every user's lock file.
_LAUNCHER = """\
#!/bin/sh
start="$(cd -P "$(dirname "$0")/.." && pwd)/.start"
[ -f "$start" ] && . "$start"
# On stdout, which Terraform shows when it is not a handshake.
echo "evalhub's Python was not found. Run: evalhub terraform install"
exit 1
"""
_GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def install_launcher(mirror: Path) -> Path:
    """Install into a filesystem mirror. Returns the provider's directory."""
    version_directory = mirror / SOURCE / evalhub.__version__
    machine = platform.machine()
    directory = version_directory / f"{sys.platform}_{_GO_ARCHITECTURES.get(machine, machine)}"
    directory.mkdir(parents=True, exist_ok=True)
    launcher = directory / f"terraform-provider-oodle_v{evalhub.__version__}"
    launcher.write_text(_LAUNCHER)
    launcher.chmod(0o755)
    (version_directory / ".start").write_text(_render_start_script())
    return directory


def render_cli_configuration(mirror: Path) -> str:
    """What a .terraformrc needs for a mirror that Terraform does not search by itself."""
    return f"""\
provider_installation {{
  filesystem_mirror {{
    path    = {quote_string(str(mirror))}
    include = ["{SOURCE}"]
  }}
  direct {{
    exclude = ["{SOURCE}"]
  }}
}}
"""


def _render_start_script() -> str:
    roots = {Path(file).parent.parent for file in (evalhub.__file__, __file__)}
    roots.discard(Path(sysconfig.get_path("purelib")))
    search_path = shlex.quote(":".join(sorted(map(str, roots))))
    # -P keeps Terraform's working directory, and any Python file in it, off the import path.
    python = shlex.quote(sys.executable)
    run = f"exec {python} -P -m evalhub_terraform"
    return f"export PYTHONPATH={search_path}\n[ -x {python} ] && {run}\n"
