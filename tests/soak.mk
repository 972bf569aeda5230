# The long forms of the reliability tests; see docs/reliability.md.

SANITIZED := $(BUILD)/sanitize
SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_TESTS := HostProcessTest,ClockTest,WithoutEngineTest,JoinedJvmTest,RegisteredCodeTest,DriverApiTest,$\
    ContractTest\#holds,ReliabilityTest\#unacknowledged*+aProcessMayExit*
E2E_TEST = $(MVN) --no-transfer-progress -pl tests/e2e test

.PHONY: soak soak-kernels soak-faults soak-tests sanitize native-libraries
soak: soak-kernels soak-faults soak-tests sanitize

soak-kernels:
	seed=$(or $(SEED),$$(date +%s)) && echo "SEED=$$seed" && \
	    $(MVN) --no-transfer-progress -pl ptx test -Dtest=DifferentialTest,SimtTest -Dsoak.seed=$$seed -Dsoak.percent=$(or $(PERCENT),100)

soak-faults: all
	seed=$(or $(SEED),$$(date +%s)) && echo "SEED=$$seed" && \
	    $(MVN) --no-transfer-progress -pl engine -am test -Dtest=RandomEditsTest -Dsurefire.failIfNoSpecifiedTests=false \
	        -Dsoak.seed=$$seed -Dsoak.percent=$(or $(PERCENT),100)
	$(E2E_TEST) -Dtest=ScenariosTest

soak-tests: all
	seed=$(or $(SEED),$$(date +%s)) && echo "SEED=$$seed" && \
	    $(E2E_TEST) -Dtest='ReliabilityTest#$(or $(ONLY),*)' -Dsoak.seed=$$seed -Dsoak.percent=$(or $(PERCENT),100)

# A second tree: its own C libraries, and copies of the rest.
sanitize: all
	mkdir -p $(SANITIZED)/lib/mocknccl
	cp -pRu $(DIST)/bin $(DIST)/include $(SANITIZED)
	cp -pRu $(filter-out %.so,$(wildcard $(JAVA_DIR)/*)) $(SANITIZED)/lib/mocknccl
	$(MAKE) --no-print-directory DIST=$(SANITIZED) OBJ=$(SANITIZED)/obj CFLAGS='$(SANITIZER_FLAGS)' native-libraries
	$(E2E_TEST) -Dsanitized -Dtest='$(or $(ONLY),$(SANITIZED_TESTS))'

native-libraries: $(DIST_LIBS)
