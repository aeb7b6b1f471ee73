# A short front for CMake. docs/installing.md explains the variables.
BUILD ?= build
PREFIX ?= /usr/local
# nproc would obey OMP_NUM_THREADS, which users of MPI often set to 1.
JOBS ?= $(shell env -u OMP_NUM_THREADS nproc)
GPU ?= none
export TOOLKITS

# scripts/configure links the tools that it chose into this folder.
export PATH := $(abspath $(BUILD))/tools:$(PATH)
CMAKE_BUILD = env cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all configure python with-python run test test-long test-sanitized readers fuzz lint bench install package petsc clean
.NOTPARALLEL:

all: configure
	@$(CMAKE_BUILD)

configure:
	@scripts/configure $(BUILD) $(CMAKE_ARGS)

with-python: configure
	@scripts/add-python $(BUILD)

python: with-python all
	@echo "The package is in $(abspath $(BUILD))/python, for $$(sed -n 's/^Python_EXECUTABLE:[A-Z]*=//p' $(BUILD)/CMakeCache.txt)."

run: configure
	@$(CMAKE_BUILD) --target sinter-poisson
	$(BUILD)/bin/sinter-poisson -options_file yaml/poisson/heat_sink.yaml -output $(BUILD)/heat_sink.vtkhdf
	@echo "The temperature is in $(abspath $(BUILD))/heat_sink.vtkhdf. Open it with ParaView."

# Compiling kernels is most of the tests' time. The tests of the kernels themselves clear this flag again.
test: $(if $(SINTER_TEST_SANITIZED),,with-python) all
	@SINTER_CXXFLAGS="$${SINTER_CXXFLAGS--O1 -DSINTER_QUICK}" scripts/run-tests $(BUILD) --parallel $(JOBS) --label-exclude long $(CTEST_ARGS)

test-long: with-python all
	@scripts/run-tests $(BUILD) --parallel $(JOBS) --label-regex long --no-tests=ignore $(CTEST_ARGS)

# In a build folder of its own, with the same PETSc and the same kernels. The sanitizers make GCC warn about <regex>.
test-sanitized: configure
	@mkdir -p $(BUILD)/sanitized && cp $(BUILD)/route $(BUILD)/sanitized
	@SINTER_CACHE_DIR="$${SINTER_CACHE_DIR:-$(abspath $(BUILD))/kernel-cache}" SINTER_TEST_SANITIZED=1 \
	  ASAN_OPTIONS=allocator_may_return_null=1:suppressions="$(CURDIR)/tests/address.supp" \
	  UBSAN_OPTIONS=print_stacktrace=1 \
	  LSAN_OPTIONS="$${LSAN_OPTIONS:-}":print_suppressions=0:suppressions="$(CURDIR)/tests/leaks.supp" \
	  $(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized \
	  CMAKE_ARGS="$(CMAKE_ARGS) -DSINTER_SANITIZE=ON -DSINTER_WERROR=OFF"

# The libraries with which tests read the apps' output back, as ParaView and users' scripts do.
readers:
	@scripts/conda-env "$(CURDIR)/.deps/readers" python vtk-base meshio h5py numpy

fuzz: all
	scripts/fuzz $(BUILD)

# clang-tidy reads headers that the build writes.
lint: all
	@scripts/lint $(BUILD) $(JOBS)

bench: configure
	@$(CMAKE_BUILD) --target sinter-bench
	$(BUILD)/bin/sinter-bench

install: all
	@env cmake --install $(BUILD) --prefix $(PREFIX)

package: all
	@$(CMAKE_BUILD) --target package

petsc:
	scripts/install-packages petsc
	scripts/build-petsc .deps/petsc $(GPU) $(PETSC_ARGS)
	rm -f $(BUILD)/route

clean:
	rm -rf $(BUILD)
