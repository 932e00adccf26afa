PYTHON ?= python3
BIN := .venv/bin
DEMO ?= tiles_2d
STAGE := build/stage

.PHONY: demo edit test lint bench baseline content docs adapter kernels

demo: .venv/has-test adapter kernels
	$(BIN)/mainframe-ecs demo $(DEMO)

edit: .venv/has-test adapter kernels
	$(BIN)/mainframe-ecs edit $(FILE)

test: .venv/has-test adapter kernels
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# mypy and import-linter need the three lower folders where an install puts them.
lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(STAGE) && mkdir -p $(STAGE)/mainframe_ecs
	ln -s "$(CURDIR)"/mainframe_ecs/* "$(CURDIR)"/components "$(CURDIR)"/systems "$(CURDIR)"/demos $(STAGE)/mainframe_ecs
	ln -s "$(CURDIR)"/pyproject.toml $(STAGE)
	cd $(STAGE) && ../../$(BIN)/mypy --cache-dir ../mypy mainframe_ecs
	cd $(STAGE) && ../../$(BIN)/lint-imports --no-cache --no-logo

bench baseline: .venv/has-bench adapter
	sh tools/ensure-graphics.sh $(BIN)/python opengl
	$(BIN)/python -m pytest bench --benchmark-quiet $(if $(filter baseline,$@),--save-baseline)

content: .venv/has-test
	$(BIN)/python -c "from mainframe_ecs.demos.tiles_2d import Path, save_content; save_content(Path('demos/content'))"

docs: .venv/has-test
	$(BIN)/python tools/write_api.py

kernels: .venv/has-test
	$(BIN)/python setup.py --quiet build_ext --inplace

adapter: | .venv/has-test
	sh tools/ensure-graphics.sh $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv .venv

.PRECIOUS: .venv/has-%
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
