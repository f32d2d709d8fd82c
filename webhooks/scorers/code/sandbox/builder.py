"""The child process that packs the guest into a component and compiles it for this machine."""

import os
import shutil
import sys
import threading
from pathlib import Path

import componentize_py
from wasmtime import Engine
from wasmtime.component import Component

from webhooks.scorers.code.sandbox.cache import GUEST_DIRECTORY


def build_component(work_directory: Path, target: Path) -> None:
    # A copy, because the build can read, and writes bytecode into, the directory that it is given.
    sources = work_directory / "sources"
    shutil.copytree(
        GUEST_DIRECTORY, sources / "guest", ignore=shutil.ignore_patterns("__pycache__")
    )
    wasm_path = work_directory / "sandbox.wasm"
    componentize_py.componentize(
        wit_path=[GUEST_DIRECTORY / "world.wit"],
        worlds=["sandbox"],
        features=[],
        all_features=False,
        bindings_module="wit",
        python_path=[str(sources)],
        module_worlds=[],
        app_name="guest.app",
        output_path=wasm_path,
        stub_wasi=False,
        import_interface_names=[],
        export_interface_names=[],
    )
    compiled = work_directory / target.name
    with compiled.open("wb") as file:
        file.write(Component(Engine(), wasm_path.read_bytes()).serialize())
        file.flush()
        os.fsync(file.fileno())
    compiled.replace(target)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    os.nice(5)  # the server's other work comes first
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    build_component(Path(sys.argv[1]), Path(sys.argv[2]))
