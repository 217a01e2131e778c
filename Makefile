PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check docs bench binaries

demo: .venv/ready
	$(BIN)/python -m integration.binaries demo
	$(BIN)/python -m integration.demo

test: binaries
	$(BIN)/pytest -q -n auto

check: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: .venv/ready
	$(BIN)/python -m tests.catalogue_page > docs/catalogue.md

bench: binaries
	$(BIN)/python -m integration.bench $(ONLY)

binaries: .venv/ready
	$(BIN)/python -m integration.binaries

.venv/ready: pyproject.toml shims/launcher.py.in
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
