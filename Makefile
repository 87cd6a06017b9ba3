PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint setup

run: setup
	@$(BIN)/rapport chat $(ARGS)

test: setup
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Rapport needs Python 3.11 or newer. Name one with: make PYTHON=python3.12")'
	@echo "Installing Rapport's Python packages into .venv (up to 7 GB on Linux, most of it PyTorch)." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --editable '.[dev]' >&2
	@touch $@
