PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: build check verify bench

# Compiles source/ into dist/.
build: $(READY)
	$(BIN)/harnessc build --strict --force

# All that a pull request must pass. The quick steps come first.
check: $(READY)
	$(BIN)/harnessc check --strict
	$(BIN)/harnessc build --strict --check
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest -n auto

# The tests that need the pinned harnesses and corpus, Node, Chromium or Python 3.9.
# The tests of one file share started harnesses, so a file goes to one worker.
verify: $(READY)
	$(INSTALL) '.[browser]'
	$(BIN)/python ci/install.py
	ci/offline $(BIN)/pytest -m pinned -n 2 --dist loadfile --durations=10

bench: $(READY)
	$(BIN)/python ci/install.py
	ci/offline $(BIN)/python ci/bench/build_speed.py
	ci/offline $(BIN)/python -m ci.bench.every_command
	ci/offline $(BIN)/python ci/bench/hook_latency.py
	ci/offline $(BIN)/python ci/bench/memory_search.py

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $@
