PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint

demo: .venv/.base
	$(BIN)/tiltproof demo

test: .venv/.dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	touch $@

# Installs the extra of that name.
.venv/.%: .venv/.base
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev,$*]'
	touch $@
