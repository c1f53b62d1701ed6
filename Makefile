PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# nbgrader runs other programs from the environment, as if it were activated.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo lab test lint build bench

demo: $(READY)
	$(BIN)/reglab demo

lab: $(READY)
	$(BIN)/reglab start

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

build: $(READY)
	$(BIN)/reglab build

bench: $(READY)
	$(BIN)/python benchmarks/sliders.py
	$(BIN)/python benchmarks/course.py
	$(BIN)/python benchmarks/grading.py

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
