PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint weights

demo: $(VENV)/.base
	mkdir -p demo-output
	$(BIN)/billfish run flavour-tag -i examples/z-events.root -o demo-output/tags.root --overwrite
	$(BIN)/python examples/plot_efficiency.py demo-output/tags.root demo-output/efficiency.png

test: $(VENV)/.extras
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The shipped globaltag, rebuilt from simulation into build/conditions.
FINDERS = zvres zvmst zvkin chain
SAMPLES ?= build/samples

weights: $(FINDERS:%=build/flavour-nets-%.weights)
	$(BIN)/python tools/write_shipped_tag.py build/conditions $^

build/flavour-nets-%.weights: | $(VENV)/.extras
	mkdir -p build $(SAMPLES)
	$(BIN)/python -m billfish_processors.flavour.training $@ --samples $(SAMPLES) \
		--finder $(patsubst %-zvres,%,find-vertices-$*)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.extras: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@ $(VENV)/.base
