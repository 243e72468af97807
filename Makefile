# Each target installs what it needs into .venv, and again whenever pyproject.toml changes.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo run test bench wheel docs

demo: .venv/demo-installed
	$(BIN)/saving-grace demo $(ARGS)

run: .venv/run-installed
	$(BIN)/saving-grace run $(if $(wildcard config.toml),--config config.toml) $(ARGS)

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --quiet --numprocesses auto $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/demo-installed .venv/dev-installed: .venv/%-installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[$*]'
	touch $@
