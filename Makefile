# Needs only Python 3.15 and make. Everything is installed into .venv on first use.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run demo test test-fast check bench chaos provider constraints

run: $(VENV)/installed ## Serve on http://127.0.0.1:8000
	$(BIN)/evalhub serve $(ARGS)

demo: $(VENV)/installed ## Serve a throwaway instance with sample traffic
	$(BIN)/evalhub demo $(ARGS)

test: $(VENV)/installed-dev ## On SQLite, or on PostgreSQL with EVALHUB_TEST_DATABASE_URL
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

test-fast: $(VENV)/installed-dev ## Without browsers, servers, Terraform and slow tests
	$(MAKE) test ARGS='-m "not (browser or process or terraform or slow)" $(ARGS)'

check: $(VENV)/installed-dev ## Lint, types, import rules and missing migrations
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=. $(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings=tests.settings

bench: $(VENV)/installed-dev ## See docs/reference/performance.md
	$(BIN)/python -m tests.benchmarks $(ARGS)

chaos: $(VENV)/installed-dev ## The long form of the fault test
	$(BIN)/python -m tests.chaos $(ARGS)

provider: $(VENV)/installed-dev ## Regenerate the provider's schema and docs
	$(BIN)/python -m evalhub_terraform.generator

constraints: ## Pin the newest versions that pyproject.toml allows
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/pip install --quiet --editable '.[dev]'
	build/pins/bin/pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "evalhub needs Python 3.15: make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing evalhub into $(VENV), which takes a minute the first time."
	$(INSTALL) .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing evalhub and its test tools into $(VENV)."
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/installed
