PYTHON ?= python3
BIN := .venv/bin
DEMO ?= tiles_2d
CALLS ?= 1000000
STAGE := build/stage
KERNELS = $(shell find mainframe_ecs components systems -name '*.pyx')
DECLARATIONS = $(shell find mainframe_ecs components systems -name '*.pxd')
MODULES = $(addprefix mainframe_ecs.,$(subst /,.,$(basename $(KERNELS:mainframe_ecs/%=%))))

.PHONY: demo edit test test-package lint sanitize bench baseline content docs pictures kernels compiler adapter

demo: adapter
	$(BIN)/mainframe-ecs demo $(DEMO)

edit: adapter
	$(BIN)/mainframe-ecs edit $(FILE)

test: adapter
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-package: .venv/has-package adapter
	$(BIN)/python tools/play_package.py build/package

# mypy and stubtest need the three lower folders where an install puts them.
lint: .venv/has-lint kernels
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(KERNELS) $(DECLARATIONS)
	$(BIN)/python tools/private_members.py
	rm -rf $(STAGE) && mkdir -p $(STAGE)/mainframe_ecs
	ln -s "$(CURDIR)"/mainframe_ecs/* "$(CURDIR)"/components "$(CURDIR)"/systems "$(CURDIR)"/demos $(STAGE)/mainframe_ecs
	ln -s "$(CURDIR)"/pyproject.toml $(STAGE)
	cd $(STAGE) && ../../$(BIN)/mypy --cache-dir ../mypy mainframe_ecs
	cd $(STAGE) && ../../$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml \
		--allowlist ../../tools/stubtest-allowlist.txt --ignore-unused-allowlist $(MODULES)
	$(BIN)/python tools/stage_imports.py build/imports
	cd build/imports && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache --no-logo

sanitize: adapter
	sh tools/sanitize.sh $(BIN)/python --calls $(CALLS)

bench baseline: .venv/has-bench adapter
	sh tools/ensure-graphics.sh $(BIN)/python opengl
	$(BIN)/python -m pytest bench --benchmark-quiet $(if $(filter baseline,$@),--save-baseline)

content: kernels
	$(BIN)/python -c "from mainframe_ecs.demos.tiles_2d import Path, save_content; save_content(Path('demos/content'))"
	$(BIN)/python -m mainframe_ecs.demos.nightfall.make_content

docs: kernels
	$(BIN)/python tools/write_api.py

pictures: adapter
	$(BIN)/python tools/draw_pictures.py

kernels: compiler
	$(BIN)/python setup.py --quiet build_ext --inplace

compiler: .venv/has-test
	$(BIN)/python tools/toolchain.py

adapter: kernels
	sh tools/ensure-graphics.sh $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The kernels are left to their own target, which has the pinned tools and shows its progress.
.PRECIOUS: .venv/has-%
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	MAINFRAME_ECS_SKIP_KERNELS=1 $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
