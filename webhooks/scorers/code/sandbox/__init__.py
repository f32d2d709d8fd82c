"""The one place where users' Python runs: CPython in WebAssembly, in a child process."""
