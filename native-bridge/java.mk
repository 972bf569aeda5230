# lib/mocknccl: the jars, the Java runtime and the AOT caches.

JAVA_DIR := $(LIB)/mocknccl
BRIDGE_JAR := $(JAVA_DIR)/mocknccl-native-bridge.jar
RUNTIME := $(JAVA_DIR)/runtime
RUNTIME_MODULES := java.base,java.logging,jdk.net,jdk.unsupported
AOT_CACHE := $(JAVA_DIR)/bridge.aot
CLI_CACHE := $(JAVA_DIR)/cli.aot
JVM_OPTIONS := $(JAVA_DIR)/jvm.options $(JAVA_DIR)/cli.options
DIST_JAVA := $(BRIDGE_JAR) $(RUNTIME)/release $(JVM_OPTIONS) $(if $(filter 0,$(AOT)),,$(AOT_CACHE) $(CLI_CACHE))

# Directories are listed too, so that deleting a file counts as a change.
JAR_INPUTS := pom.xml headers/api.table $(wildcard */pom.xml) $(shell find $(wildcard */src/main/java \
    */src/main/resources */src/generated headers/generator/src/main))

$(BRIDGE_JAR): $(JAR_INPUTS)
	$(call need,mvn,maven)
	echo "Building the jars"
	rm -rf $(AOT_CACHE)* $(CLI_CACHE) $(JAVA_DIR)/*.jar native-bridge/target/lib cli/target/lib
	mvn -B -q -Dmaven.test.skip -pl native-bridge,cli -am package
	mkdir -p $(@D)
	cp cli/target/lib/*.jar cli/target/mocknccl-cli.jar $(@D)
	cp native-bridge/target/lib/*.jar native-bridge/target/$(@F) $(@D)
	packaging/drop-native-libraries "$(JDK)/bin/jar" $(@D)/aircompressor-v3.jar

# HotSpot allows no comments there.
$(JAVA_DIR)/jvm.options: native-bridge/src/main/jvm/jvm.options
$(JAVA_DIR)/cli.options: cli/src/main/jvm/cli.options
$(JVM_OPTIONS):
	mkdir -p $(@D)
	grep '^-' $< >$@

# The default class archive serves a JVM whose AOT cache is unusable. Every process reads java.security, which is mostly
# comments.
$(RUNTIME)/release: native-bridge/src/main/jvm/java.security native-bridge/java.mk
	echo "Linking the Java runtime"
	rm -rf $(RUNTIME)
	"$(JDK)/bin/jlink" --add-modules $(RUNTIME_MODULES) --strip-java-debug-attributes --no-header-files --no-man-pages \
	    --output $(RUNTIME)
	$(RUNTIME)/bin/java --enable-native-access=ALL-UNNAMED -Xshare:dump >/dev/null
	chmod -R u+w $(RUNTIME)
	cat $< >>$(RUNTIME)/conf/security/java.security
	sed -i '/^#/d' $(RUNTIME)/conf/security/java.security

# $(call train,OPTIONS_FILE,ARGUMENTS)
train = rm -f $@; env -u JAVA_TOOL_OPTIONS -u JDK_JAVA_OPTIONS -u _JAVA_OPTIONS LC_ALL=C.UTF-8 NCCL_SOCKET_IFNAME=lo \
    $(RUNTIME)/bin/java -XX:VMOptionsFile=$(JAVA_DIR)/$(1) -XX:AOTCacheOutput=$@ $(2) >$(BUILD)/$(@F).log 2>&1 && \
    [ -f $@ ] || { cat $(BUILD)/$(@F).log >&2; exit 1; }

$(AOT_CACHE): $(BRIDGE_JAR) $(RUNTIME)/release $(JAVA_DIR)/jvm.options | $(CORE_LIB)
	echo "Training the AOT cache of ranks"
	$(call train,jvm.options,-cp "$(abspath $(BRIDGE_JAR))" org.mocknccl.bridge.Bridge "$(abspath $(CORE_LIB))")

# With --grace-s the line goes through picocli, so the cache also serves the other commands.
$(CLI_CACHE): $(BRIDGE_JAR) $(RUNTIME)/release $(JAVA_DIR)/cli.options
	echo "Training the AOT cache of the command"
	$(call train,cli.options,-Dmocknccl.root="$(abspath $(DIST))" -cp "$(abspath $(JAVA_DIR))/mocknccl-cli.jar" \
	    org.mocknccl.cli.Main run -n 2 --grace-s 5 -- true)
