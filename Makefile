PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint setup

run: setup
	@$(BIN)/rapport serve --open $(ARGS)

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed .venv/opengl

# The camera draws with OpenGL. Where there is none, Mesa's software renderer is installed if that needs no
# password. Otherwise the trial says what to install, and Rapport runs without sight.
MESA := libegl1 libgl1 libgl1-mesa-dri
ROOT := $(if $(filter 0,$(shell id -u)),,sudo -n)

.venv/opengl: .venv/installed
	@if ! $(BIN)/python -m rapport.opengl >/dev/null 2>&1 && command -v apt-get >/dev/null; then \
		echo "The camera needs OpenGL. Installing $(MESA)." >&2; \
		$(ROOT) apt-get update -qq >&2 && $(ROOT) apt-get install -qq --yes $(MESA) >&2 || true; \
	fi
	@if $(BIN)/python -m rapport.opengl >/dev/null; then touch $@; fi

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14) and "Rapport needs Python 3.14. Name it with: make PYTHON=python3.14")'
	@echo "Installing Rapport's Python packages into .venv (up to 7 GB on Linux, most of it PyTorch)." >&2
	@$(PYTHON) -m venv .venv
	@# PyGLM is built from source and barely used, so it is not worth a minute of optimising.
	@CXXFLAGS='-O0 -g0' $(BIN)/pip install --no-compile --editable '.[dev]' >&2
	@# Bytecode halves the time to start. pip would make it on one core, and for tests and models that are never run.
	@$(BIN)/python -W ignore -m compileall -qq -j0 -x '/tests?/|transformers/models/(?!auto|whisper)' .venv/lib rapport || true
	@touch $@
