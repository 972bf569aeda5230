package org.mocknccl.e2e.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Require;

/** The parts of mock-coll-perf that call neither NCCL nor CUDA. */
class DriverUnitTest {
    @TempDir
    Path directory;

    @Test
    void readsFlagsAndLaunchVariables() {
        run("driver/options_test.c", "options.c", "launch.c", "parse.c", "collectives.c", "elements.c");
    }

    @Test
    void patternsAreExactInAnyOrderAndExposeWrongData() {
        run("driver/pattern_test.c", "pattern.c", "elements.c");
    }

    @Test
    void routingIsSeededUnevenAndPicksDistinctExperts() {
        run("driver/routing_test.c", "routing.c");
    }

    @Test
    void findsItsLibrariesAndPrintsHelp() {
        String help = Command.of(Dist.MOCK_COLL_PERF, "--help")
                .withoutEnv("LD_LIBRARY_PATH")
                .run()
                .assertSuccess()
                .stdout();

        assertThat(help).contains("Usage: mock-coll-perf", "scatter, sendrecv", "f8e5m2", "mulsum");
    }

    @Test
    void refusesARootBeyondTheRanks() {
        String complaint = Command.of(Dist.MOCK_COLL_PERF, "reduce", "-g", 2, "-r", 2)
                .withoutEnv("RANK")
                .withoutEnv("WORLD_SIZE")
                .run()
                .assertStatus(2)
                .stderr();

        assertThat(complaint).contains("-r (--root) is 2, but the ranks are 0 to 1");
    }

    /** Compiles afresh, since {@code Programs} would not notice a change to the driver. */
    private void run(String test, String... driverSources) {
        Path tests = Path.of("src/test/c").toAbsolutePath();
        Path program = directory.resolve("test");
        Command.of(Require.tool("cc"), "-O1", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", tests.resolve(test))
                .args((Object[]) driverSources)
                .args("-I.", "-I" + tests, "-I" + Dist.INCLUDE, "-L" + Dist.LIB, "-lnccl", "-lm", "-o", program)
                .in(Dist.REPOSITORY.resolve("driver"))
                .run()
                .assertSuccess();
        Command.of(program).run().assertSuccess();
    }
}
