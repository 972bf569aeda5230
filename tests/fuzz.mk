# The coverage-guided form of tests/fuzz. Jazzer takes one target for each JVM. Its corpus grows from run to run in
# tests/fuzz/target/work, which is also where it leaves an input that fails.

FUZZ_SECONDS ?= 30
FUZZ_TARGETS = $(sort $(basename $(notdir $(shell find tests/fuzz/src -name '$(ONLY)*FuzzTest.java'))))

.PHONY: fuzz soak
soak: fuzz

fuzz:
	$(call need,mvn,maven)
	[ -n "$(FUZZ_TARGETS)" ] || { echo "No fuzz target's name starts with $(ONLY)" >&2; exit 1; }
	mkdir -p $(BUILD)/fuzz
	for target in $(FUZZ_TARGETS); do \
	    log=$(BUILD)/fuzz/$$target.log; \
	    JAZZER_FUZZ=1 JAZZER_MAX_DURATION=$(FUZZ_SECONDS)s mvn -B -q -pl tests/fuzz -am test -Dtest="$$target#fuzz" \
	        -Dsurefire.failIfNoSpecifiedTests=false -Djunit.jupiter.execution.timeout.mode=disabled >$$log 2>&1 && \
	        summary=$$(grep -a '^Done [0-9]* runs' $$log) || \
	        { tail -n 60 $$log >&2; echo "$$target failed: see $$log" >&2; exit 1; }; \
	    echo "$$target: $$summary"; \
	done
