# A short front for CMake. docs/installing.md explains the variables.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
GPU ?= none
export TOOLKITS

# scripts/configure links the tools that it chose into this folder.
export PATH := $(abspath $(BUILD))/tools:$(PATH)
CMAKE_BUILD = env cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all configure run test test-long lint bench install petsc clean
.NOTPARALLEL:

all: configure
	@$(CMAKE_BUILD)

configure:
	@scripts/configure $(BUILD) $(CMAKE_ARGS)

run: configure
	@$(CMAKE_BUILD) --target sinter-poisson
	$(BUILD)/bin/sinter-poisson -options_file yaml/poisson/heat_sink.yaml -output $(BUILD)/heat_sink.vtkhdf
	@echo "The temperature is in $(abspath $(BUILD))/heat_sink.vtkhdf. Open it with ParaView."

test: all
	@scripts/run-tests $(BUILD) --parallel $(JOBS) --label-exclude long

test-long: all
	@scripts/run-tests $(BUILD) --parallel $(JOBS) --label-regex long --no-tests=ignore

# clang-tidy reads headers that the build writes.
lint: all
	@scripts/lint $(BUILD) $(JOBS)

bench: configure
	@$(CMAKE_BUILD) --target sinter-bench
	$(BUILD)/bin/sinter-bench

install: all
	@env cmake --install $(BUILD) --prefix $(PREFIX)

petsc:
	scripts/install-packages petsc
	scripts/build-petsc .deps/petsc $(GPU) $(PETSC_ARGS)
	rm -f $(BUILD)/route

clean:
	rm -rf $(BUILD)
