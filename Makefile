# Each target installs what it lacks into .venv.
PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
INSTALLED := .venv/.installed

# make data FROM=path/to/corpora VECTORS=en_core_web_lg
PREPARE := $(if $(FROM),--from "$(FROM)") $(if $(VECTORS),--vectors "$(VECTORS)")
# make table3 MODELS=decatt,decatt_ot SEEDS=1 JOBS=4
MODELS ?= always_yes,overlap,wmd,wrd,decatt,decatt_ot,decatt_ot_plus,bimpm,bimpm_ot,bimpm_ot_plus,all-MiniLM-L6-v2,all-mpnet-base-v2,cross-encoder/stsb-roberta-base
SEEDS ?= 3
JOBS ?= 1
OUT ?= runs/table3

.PHONY: install lite demo test test-slow lint docs data table3 ready list-model tables bench

install: $(INSTALLED)

$(INSTALLED): setup.cfg setup.py constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -c constraints.txt -e ".[dev,peers]"
	$(BIN)/pip install --no-compile --no-deps allennlp==2.10.1 allennlp-models==2.10.1
	@# Compiles the kernels, and only those Python modules that are used.
	$(BIN)/python -W ignore -m allennlp_dgot._precompile
	touch $@

# The same source with only the light dependencies. It needs nothing but Python and pip.
lite:
	rm -rf build
	DGOT_LITE=1 $(PYTHON) -m pip wheel --quiet --no-deps --wheel-dir dist .
	rm -rf build allennlp_dgot_lite.egg-info

demo: $(INSTALLED)
	$(BIN)/dgot demo

test: $(INSTALLED)
	$(BIN)/pytest -m "not slow" $(PYTEST_FLAGS)

# Tests that download large models, or take long.
test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow $(PYTEST_FLAGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The manual as a site, in site/.
docs: $(INSTALLED)
	$(BIN)/mkdocs build --strict

data: $(INSTALLED)
	$(BIN)/dgot prepare $(PREPARE)

data/manifest.json: | $(INSTALLED)
	$(BIN)/dgot prepare $(PREPARE)

table3: $(INSTALLED) data/manifest.json
	$(BIN)/dgot benchmark --protocol dgot --models $(MODELS) --seeds $(SEEDS) --jobs $(JOBS) --out $(OUT)

# make ready POOL=folder/of/pairs PARSER=en_core_web_lg makes fast and accurate; see docs/ready.md.
ready: $(INSTALLED) data/manifest.json
	$(BIN)/python -m recipes "$(POOL)" --parser "$(or $(PARSER),en_core_web_lg)"

# make list-model DATA=folder/with/lists/and/pool fits the list and row models; see docs/lists.md.
list-model: $(INSTALLED)
	$(BIN)/python -m recipes.list_model "$(DATA)"

# The tables of the docs, from the records in results/.
tables: $(INSTALLED)
	$(BIN)/python -m benchmarks.update_docs
	$(BIN)/python -m benchmarks.papers tables

# These peers need newer libraries than AllenNLP allows.
.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install datasketch "model2vec[distill]" pandas semhash splink
	touch $@

# make bench DATA=folder ROWS="score HTTP" measures the table of docs/performance.md, or some rows.
bench: $(INSTALLED) data/manifest.json .venv-peers/.installed
	$(BIN)/python -m benchmarks.speed "$(DATA)" $(ROWS)
