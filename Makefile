PYTHON ?= python3
BIN := .venv/bin

.PHONY: run play test

run: .venv/product
	$(BIN)/spielbaum search morpion --time 10s --out best.svg

play: .venv/product
	$(BIN)/spielbaum serve

test: .venv/development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/development: .venv/product
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
