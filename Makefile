PYTHON ?= python3
RUNS ?= 1000000
BIN := .venv/bin

.PHONY: demo dist test test-dist test-aws test-windows fuzz check docs bench binaries

demo: .venv/ready
	$(BIN)/python -m integration.binaries demo
	$(BIN)/python -m integration.demo

# MACHINES=x86_64 or MACHINES=aarch64 builds only that archive.
dist: .venv/ready
	$(BIN)/python -m archive $(MACHINES)

test: binaries
	$(BIN)/pytest -q -n auto

# The archives, in bare roots. Needs Debian's bubblewrap, busybox-static, musl and qemu-user-static.
test-dist: binaries dist
	$(BIN)/python -m integration.dist.roots
	$(BIN)/pytest -q integration/dist/anywhere.py integration/dist/recipes.py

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
