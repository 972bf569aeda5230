# make          builds build/dist (AOT=0 leaves out the AOT caches, which only make a job start sooner)
# make demo     runs two ranks on two pretended nodes
# make test     runs every test; MVNFLAGS='-pl engine -am' passes options to Maven
# make soak     runs the long reliability tests, the sanitizers and the fuzzers; SEED=N replays a run
# make bench    prints each benchmark beside its baseline; ONLY=kernel selects one
# make fuzz     fuzzes each parser for FUZZ_SECONDS; ONLY=Ptx selects one
# make test-pytorch  runs PyTorch on the mock; PYTHON names an interpreter that has a CUDA build of it
# make test-node  compares nvidia-smi, NVML, CUDA and NCCL's log on every built-in profile
# make lint     checks format and style; make format repairs what it can
# make dist     packs a tarball; make install PREFIX=DIR installs the same tree
# make image    builds the container image; make kind-e2e tests it and the chart on a Kind cluster
# V=1 shows each command.

BUILD := build
DIST := $(BUILD)/dist
GENERATED := $(BUILD)/generated
AOT ?= 1
CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -Werror
MVN = mvn -B $(MVNFLAGS)

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all demo test test-pytorch test-node lint format java-home clean
$(V).SILENT:

all:

# $(call need,COMMAND,PACKAGE[,INSTALLER])
need = command -v $(1) >/dev/null || \
    { echo "$(1) is missing: install it, as with '$(or $(3),apt-get) install $(2)'" >&2; exit 1; }

# The first JDK of release 25 or later, looking beyond the default one.
JDK := $(shell for home in "$$JAVA_HOME" "$$(dirname "$$(readlink -f "$$(command -v javac)")")/.." /usr/lib/jvm/* \
        /usr/lib64/jvm/* /opt/java/* "$$HOME"/.sdkman/candidates/java/* "$$HOME"/.jdks/* \
        "$$HOME"/.jdks/*/lib/jvm "$$CONDA_PREFIX"/lib/jvm; do \
    grep -Eqs '^JAVA_VERSION="(2[5-9]|[3-9][0-9])' "$$home/release" && [ -x "$$home/bin/jlink" ] && \
        cd "$$home" && pwd && break; done)
ifeq ($(JDK),)
ifneq ($(filter-out clean image kind-e2e,$(or $(MAKECMDGOALS),all)),)
$(error JDK 25 is missing: set JAVA_HOME to one, or install it with \
    'micromamba create -p ~/.jdks/conda -c conda-forge openjdk=25'. Debian 12 has no package of it)
endif
endif
export JAVA_HOME := $(JDK)
# Debian's Maven prints an escape code on exit otherwise.
export MAVEN_OPTS += -Djansi.noreset=true

DIST_HEADERS := $(patsubst headers/%,$(DIST)/%,$(wildcard headers/include/*.h headers/include/*/*.h)) \
    $(patsubst %,$(DIST)/include/mocknccl/%_functions.h,nccl cudart cuda cublas cublasLt nvidia-ml)

include native-bridge/native.mk
include native-bridge/java.mk
include headers/bindings.mk
include python/python.mk
include driver/driver.mk
include benchmarks/benchmarks.mk
include packaging/packaging.mk
include tests/fuzz.mk
include tests/soak.mk

all: $(DIST_HEADERS) $(DIST_LIBS) $(DIST_PROGRAMS) $(DIST_JAVA) $(DIST)/bin/mocknccl $(DIST)/bin/mock-coll-perf

# The generator touches only the files that change.
GENERATOR := headers/generator/src/main/java/org/mocknccl/generator
$(GENERATED)/stamp: headers/api.table $(wildcard $(GENERATOR)/*.java)
	$(call need,$(firstword $(CC)),gcc)
	"$(JDK)/bin/java" -XX:TieredStopAtLevel=1 $(GENERATOR)/Generator.java $< $(@D)
	touch $@
.PRECIOUS: $(GENERATED)/%
$(GENERATED)/%: $(GENERATED)/stamp ;

$(DIST)/include/%: headers/include/%
	install -D -m 644 $< $@

$(DIST)/include/mocknccl/%_functions.h: $(GENERATED)/include/mocknccl/%_functions.h
	install -D -m 644 $< $@

$(DIST)/bin/mocknccl: cli/src/main/sh/mocknccl
	install -D $< $@

demo: all
	$(DIST)/bin/mocknccl run -n 2 --nodes 2 -- $(DIST)/bin/mock-coll-perf all_reduce -b 1K -e 64M -f 4

# $(call run_tests,OPTIONS). Maven ends with a page of advice, so the failures are repeated after it.
REPORTS = */target/surefire-reports */*/target/surefire-reports
run_tests = rm -rf $(REPORTS); $(MVN) --no-transfer-progress test $(1) || \
    { grep -rhs -A3 --include='*.txt' -e ' -- Time elapsed.*<<<' $(REPORTS) | grep -v '^$$' | cut -c-400 >&2; exit 1; }

test: all
	$(call run_tests)

test-pytorch: all
	$(call run_tests,-pl tests/e2e -Dtest=PyTorchIT)

test-node: all
	$(call run_tests,-pl tests/e2e -Dtest='NodeTest#smiNvmlCuda*' -DeveryProfile=true)

SOURCES = $(shell find . \( -name .git -o -name target -o -name generated -o -path ./$(BUILD) \) -prune -o -type f -print)
C_SOURCES = $(filter %.c %.h %.cpp %.cu %.cuh,$(SOURCES))
SHELL_SCRIPTS = $(shell awk 'FNR == 1 && /^.!.*[\/ ](ba)?sh$$/ { print FILENAME } { nextfile }' $(SOURCES))

lint: $(GENERATED)/api-coverage.md
	$(call need,clang-format,clang-format)
	$(call need,shellcheck,shellcheck)
	$(call need,helm,kubernetes-helm,micromamba)
	$(call need,actionlint,actionlint,micromamba)
	$(call need,ruff,ruff,pip)
	$(call need,mypy,mypy,pip)
	$(call need,mvn,maven)
	cmp -s $< docs/api-coverage.md || { echo "docs/api-coverage.md is stale: run 'make format'" >&2; exit 1; }
	clang-format --dry-run --Werror $(C_SOURCES)
	shellcheck $(SHELL_SCRIPTS)
	ruff format --quiet --check
	ruff check --quiet
	mypy --no-error-summary
	helm lint --quiet --strict helm --kube-version 1.29.0 --set nccl.test.enabled=true
	actionlint .github/workflows/*.yaml
	$(MVN) -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Plint spotless:check test-compile

format: docs/api-coverage.md
	$(call need,clang-format,clang-format)
	$(call need,ruff,ruff,pip)
	$(call need,mvn,maven)
	clang-format -i $(C_SOURCES)
	ruff check --quiet --fix-only
	ruff format --quiet
	$(MVN) -q spotless:apply

docs/api-coverage.md: $(GENERATED)/api-coverage.md
	install -D -m 644 $< $@

java-home:
	echo "$(JDK)"

clean:
	rm -rf $(BUILD) target */target */*/target
