# The front door to the CMake build. Each target first installs the packages that it lacks.
#
#   make            build/bin/sable, build/lib/libsable.so and build/lib/ossl-modules/sable.so
#   make demo       answers a query on a small encrypted table
#   make test       the tests; `make test-full` adds the slow ones
#   make install    into PREFIX, by default /usr/local
#   make package    build/sable_VERSION_ARCH.deb
#   make clean
#
# Options go to CMake, which remembers them:
#   make CMAKE_OPTIONS='-DSABLE_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=80'

BUILD ?= build
CMAKE_OPTIONS ?=
CTEST_OPTIONS ?=
VENV ?= $(BUILD)/venv
JOBS ?= $(shell nproc)

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all demo tests test test-full install package clean

CONFIGURE = cmake -S . -B $(BUILD) $(CMAKE_OPTIONS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
CTEST = ctest --test-dir $(BUILD) --output-on-failure --no-tests=error $(CTEST_OPTIONS)

# A new build folder leaves the tests out, and so does not need their packages.
all:
	@scripts/install-packages.sh build
	$(CONFIGURE) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DSABLE_TESTS=OFF)
	$(COMPILE) --target sable_products

demo: all
	examples/demo.sh $(BUILD)/bin/sable

tests:
	@scripts/install-packages.sh build test
	$(MAKE) $(VENV)/requirements.txt
	$(CONFIGURE) -DSABLE_TESTS=ON -DSABLE_PYTHON=$(abspath $(VENV))/bin/python
	$(COMPILE)

# The Python of the tests. The copy records what it has been given.
$(VENV)/requirements.txt: tests/python/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	cp $< $@

# Tests share the cores, so idle threads must sleep. Slow tests need too much memory to share.
test: tests
	OMP_WAIT_POLICY=passive $(CTEST) --parallel $(JOBS) --label-exclude slow

test-full: tests
	$(CTEST)

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX:~%=$(HOME)%)")

package: all
	@scripts/install-packages.sh package
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

clean:
	rm -rf $(BUILD)
