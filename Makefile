# Each target installs what it needs into .venv, and again whenever pyproject.toml changes.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Each test loads the cogs anew, which would mean compiling them anew too.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo run test installs docs bench

demo: .venv/demo-installed
	$(BIN)/saving-grace demo $(ARGS)

run: .venv/run-installed
	$(BIN)/saving-grace run $(if $(wildcard config.toml),--config config.toml) $(ARGS)

# Tests spend half their time waiting for simcord to settle, so even two cores keep six processes busy.
test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --quiet --numprocesses 6 --dist worksteal $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/demo-installed .venv/dev-installed: .venv/%-installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[$*]'
	touch $@

installs: .venv/dev-installed
	$(BIN)/python -m bench.installed

docs: .venv/dev-installed
	$(BIN)/python -m tests.docs.reference

bench: .venv/run-installed .venv-reference/installed
	$(BIN)/python -m bench $(ARGS)

# The bots that ours is measured against have an environment of their own.
.venv-reference/installed:
	$(PYTHON) -m venv .venv-reference
	.venv-reference/bin/python -m pip install --quiet --disable-pip-version-check 'discord.py>=2.7.1,<2.8' d20 aiosqlite orjson uvloop
	touch $@
