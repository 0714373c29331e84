PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.12
QUICK := not (browser or english or slow or neural or faults)
# Tests with servers often wait, so two cores take three of them.
WITH_SERVERS := -n 3 --dist worksteal
# Without cached byte-code, each command that a test starts compiles the product again.
unexport PYTHONDONTWRITEBYTECODE
# The tests run side by side, so a thread without work should sleep and not spin.
export OPENBLAS_THREAD_TIMEOUT := 4
export OMP_WAIT_POLICY := passive

.PHONY: demo install install-neural test test-slow test-neural test-postgres test-faults fuzz lint format docs

demo: install
	$(BIN)/scriptloom demo

install: .venv/installed

install-neural: install
	$(BIN)/pip install --quiet --requirement requirements-neural.txt

test: install
	$(BIN)/pytest -n 2 --dist worksteal -m "$(QUICK)"

test-slow: install
	$(BIN)/pytest $(WITH_SERVERS) -m "(browser or english or slow) and not (neural or faults)"

test-neural: install-neural
	$(BIN)/pytest -n 2 -m neural

test-postgres: install
	$(BIN)/python -m tests.support.on_postgres $(WITH_SERVERS) -m "not (browser or neural or faults or once)"

test-faults: install
	$(BIN)/pytest -n 2 -m faults

fuzz: install
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tests.faults.fuzzing

docs: install
	$(BIN)/python tests/commands/test_reference.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) check --error-on-warnings

format: install
	$(BIN)/ruff format .
	$(BIOME) check --write

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
