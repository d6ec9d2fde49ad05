PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint benchmark weights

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

benchmark: $(VENV)/.extras
	$(BIN)/python benchmarks/speed

# Rebuilds the trained payloads of the shipped globaltags in conditions/, from simulation.
# Each tag's recipes, from steering/training/, are in the order in which they need one another.
SAMPLES ?= build/samples
RECIPES_ild = decay-chain-assignment significance-fit flavour-nets-zvres flavour-nets-zvmst \
	flavour-nets-zvkin flavour-nets-chain flavour-forests-chain flavour-deep \
	cms-jet-probability cms-taggers cms-jet-probability-pp cms-taggers-pp
RECIPES_belle2 = fei-hadronic mode-selector
RECIPES_atlas = electron-cuts electron-likelihood electron-trees electron-trees-isolated \
	electron-trees-soft electron-adaboost electron-working-points

weights: weights-ild weights-belle2 weights-atlas

weights-%: | $(VENV)/.extras
	set -e; for recipe in $(RECIPES_$*); do \
		mkdir -p build/$$recipe $(SAMPLES); \
		$(BIN)/billfish train $$recipe -o build/$$recipe/$$recipe.weights --samples $(SAMPLES) --overwrite; \
		$(BIN)/python tools/ship_payload.py $* build/$$recipe/*.weights; \
	done
	$(AFTER_$*)

AFTER_ild = rm -f build/working-points-zvres.weights \
	&& $(BIN)/python tools/derive_working_points.py build/working-points-zvres.weights \
	&& $(BIN)/python tools/ship_payload.py ild build/working-points-zvres.weights

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.extras: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@ $(VENV)/.base
