PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --dist loadgroup --no-loadscope-reorder

# The tests start hundreds of processes, and each would otherwise compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test test-postgresql lint docs bench

run: .venv/.run
	$(BIN)/auditor serve --demo $(ARGS)

# For daily work: the rules, the statistics and the readers, which need no database or server.
quick: .venv/.dev
	$(PYTEST) --numprocesses auto -m 'not slow' tests/core tests/readers

# The product as `make run` starts it. The journeys wait much of the time, so two cores take three processes.
test: .venv/.dev
	$(PYTEST) --numprocesses 3 -m 'not postgresql'

# Every test that stores something once more, and those of scaling out, on a throw-away PostgreSQL and Redis.
test-postgresql: .venv/.dev
	AUDITOR_TEST_ON=postgresql $(PYTEST) --numprocesses 3

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	AUDITOR_HOME=.venv/home $(BIN)/mypy
	$(BIN)/lint-imports

# MLflow, the peer, gets an environment of its own.
bench: .venv/.dev .venv/mlflow/bin/mlflow
	$(BIN)/python -m benchmarks $(ARGS)

.venv/mlflow/bin/mlflow: | $(BIN)/python
	$(BIN)/python -m venv .venv/mlflow
	.venv/mlflow/bin/pip install --quiet 'mlflow>=3.18,<3.19'

# The pages that are written from the code.
docs: .venv/.run
	$(BIN)/python -m auditor.reports.reference > docs/rules.md
	$(BIN)/python -m auditor.readers.config.schema > docs/auditor.schema.json
	$(BIN)/python -m auditor.core.results.schema > docs/result.schema.json

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.run
