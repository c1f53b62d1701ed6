PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# nbgrader runs other programs from the environment, as if it were activated.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo lab test quick lint build bench

demo: $(READY)
	$(BIN)/reglab demo

lab: $(READY)
	$(BIN)/reglab start

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile

quick: $(READY)
	$(BIN)/pytest -n auto --dist loadfile --ignore tests/end_to_end -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

build: $(READY)
	$(BIN)/reglab build

bench: $(READY)
	$(BIN)/python benchmarks/grading.py
	$(BIN)/python benchmarks/where.py
	$(BIN)/python benchmarks/course.py
	$(BIN)/python benchmarks/student.py
	$(BIN)/python benchmarks/sliders.py
	$(BIN)/python benchmarks/sliders.py --browser
	$(BIN)/python benchmarks/marking.py
	$(BIN)/python benchmarks/copying.py
	$(BIN)/python benchmarks/hints.py

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
