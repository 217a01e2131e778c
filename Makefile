PYTHON ?= python3
RUNS ?= 1000000
BIN := .venv/bin

.PHONY: demo test test-aws test-windows fuzz check docs bench binaries

demo: .venv/ready
	$(BIN)/python -m integration.binaries demo
	$(BIN)/python -m integration.demo

test: binaries
	$(BIN)/pytest -q -n auto

# The guard and moves with the real aws provider (1.3 GB), against moto.
test-aws: binaries
	$(BIN)/python -m integration.aws.stack
	$(BIN)/pytest -q integration/aws/verdicts.py integration/aws/refactorings.py

# Needs Debian's wine and wine64.
test-windows: .venv/ready
	$(BIN)/python -m integration.windows

fuzz: .venv/ready
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tests.fuzz -runs=$(RUNS) -seed=1 -max_len=256 -timeout=2 -dict=tests/fuzz.dict

check: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/ready
	$(BIN)/python -m tests.catalogue_page

bench: binaries
	$(BIN)/python -m integration.bench $(ONLY)

binaries: .venv/ready
	$(BIN)/python -m integration.binaries

.venv/ready: pyproject.toml shims/launcher.py.in
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
