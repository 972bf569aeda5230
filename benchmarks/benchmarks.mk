# The benchmarks run with the JVM options of a rank, so that their figures hold for the product.

.PHONY: bench
bench: all
	$(call need,mvn,maven)
	mvn -B -q -Dmaven.test.skip -pl benchmarks -am package
	PATH="$$PATH:/usr/local/cuda/bin" "$(JDK)/bin/java" -XX:VMOptionsFile=$(JAVA_DIR)/jvm.options \
	    -cp 'benchmarks/target/mocknccl-benchmarks.jar:benchmarks/target/lib/*' \
	    org.mocknccl.benchmarks.Benchmarks $(BUILD)/bench $(ONLY)
