PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run install test lint pins

# Flags go in ARGS, as in: make run ARGS="--port 8080"
run: .venv/.serving
	$(BIN)/graphtalk serve $(ARGS)

install: .venv/.everything

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins the newest versions that pyproject.toml allows. torch's own dependencies vary with its build, so they float.
pins: install
	echo "# The versions that make and the Dockerfile install. Renew them with: make pins" > .venv/constraints.txt
	echo "torch==2.13.0" >> .venv/constraints.txt
	echo torch | $(BIN)/uv pip compile pyproject.toml --excludes - --extra dev --universal --python-version 3.11 \
		--quiet --no-header --no-annotate >> .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt
	echo "# NVIDIA's libraries for the cuda extra. They are apart because a CUDA build of torch pins its own." > .venv/cuda.txt
	$(BIN)/uv pip compile pyproject.toml --extra cuda --constraints constraints.txt --universal --python-version 3.11 \
		--quiet --no-header --no-annotate | grep ^nvidia- | cut -d' ' -f1 >> .venv/cuda.txt
	mv .venv/cuda.txt constraints-cuda.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "graphtalk needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12" >&2; exit 2; }
	$(PYTHON) -m venv .venv

.venv/.serving: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing what serving needs into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/.everything: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing everything into .venv"
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.serving
