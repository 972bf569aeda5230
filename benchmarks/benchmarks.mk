# The benchmarks run with the JVM options of a rank, so that their figures hold for the product.

# The commit that the group "cold" compares with. It is built only if that group can run.
RELEASE ?= d52a48e
RELEASE_DIST := $(BUILD)/release-$(RELEASE)/$(DIST)

.PHONY: bench
bench: all $(if $(and $(NCCL_TESTS_DIR),$(filter cold,$(or $(ONLY),cold))),$(RELEASE_DIST))
	$(call need,mvn,maven)
	mvn -B -q -Dmaven.test.skip -pl benchmarks -am package
	PATH="$$PATH:/usr/local/cuda/bin" "$(JDK)/bin/java" -XX:VMOptionsFile=$(JAVA_DIR)/jvm.options \
	    -Drelease="$(abspath $(RELEASE_DIST))" -cp 'benchmarks/target/mocknccl-benchmarks.jar:benchmarks/target/lib/*' \
	    org.mocknccl.benchmarks.Benchmarks $(BUILD)/bench $(ONLY)

$(RELEASE_DIST):
	echo "Building $(RELEASE)"
	rm -rf $(BUILD)/release-$(RELEASE)
	git archive --prefix=release-$(RELEASE)/ --output=$(BUILD)/release.tar $(RELEASE)
	tar -xf $(BUILD)/release.tar -C $(BUILD)
	MAKEFLAGS= $(MAKE) -s -C $(BUILD)/release-$(RELEASE) || { rm -rf $@; exit 1; }
