PYTHON ?= python3
BIN := .venv/bin
# The pinned releases are those tested on Python 3.11. A newer Python may have no wheels of them.
PINS := $(if $(findstring Python 3.11.,$(shell $(PYTHON) --version)),--constraint constraints.txt)

unexport PYTHONDONTWRITEBYTECODE

.PHONY: run play site lint quick pytest test

run: .venv/product
	$(BIN)/spielbaum search morpion --time 10s --out best.svg

play: .venv/product
	$(BIN)/spielbaum serve

# Name the games as in `make site GAMES="meta examples/hex.py"`. The default is all built-in ones.
site: .venv/product
	$(BIN)/spielbaum publish $(GAMES) --out site

lint: .venv/development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# For use between commits: files, options and the protocol, and every command once.
quick: lint
	$(BIN)/pytest -n auto --dist worksteal tests/support tests/core tests/formats tests/test_outputs.py tests/test_promises.py

test: lint pytest

pytest: .venv/development
	$(BIN)/pytest -n auto --dist worksteal

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PINS) --editable .
	touch $@

# Python compiles the few modules that are used as it meets them, which saves minutes.
.venv/development: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile $(PINS) --editable '.[dev]'
	touch .venv/product $@
