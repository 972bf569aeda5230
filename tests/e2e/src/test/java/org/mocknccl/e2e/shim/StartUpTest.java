package org.mocknccl.e2e.shim;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Require;
import org.mocknccl.e2e.harness.Running;

/** Keeps the start of a plain job quick without timing it: the JVM's log shows work that an AOT cache did not spare. */
class StartUpTest {
    /** To initialise any of these takes several milliseconds, with a cache or without. */
    private static final List<String> SLOW_CLASSES = List.of(
            "java/lang/reflect/Proxy$ProxyBuilder", // It follows the first reading of an annotation.
            "java/lang/runtime/ObjectMethods", // It links the equals, hashCode or toString of a record.
            "java/math/BigDecimal",
            "java/util/logging/LogManager",
            "picocli/CommandLine");

    /** A slow peer makes a rank take a few paths that the training run did not. */
    private static final int MOST_CLASSES_FROM_JARS = 20;

    @TempDir
    Path directory;

    private Path tree;
    private Path javaDirectory;

    @BeforeEach
    void copyTheTree() {
        Require.that(Files.exists(Dist.LIB.resolve("mocknccl/cli.aot")), "the build has no AOT cache");
        tree = directory.resolve("tree");
        javaDirectory = tree.resolve("lib/mocknccl");
        Command.of("cp", "-a", Dist.ROOT, tree).run().assertSuccess();
    }

    @Test
    void ranksRunFromTheirCache() throws IOException {
        assertQuick(logOf("jvm.options"));
    }

    @Test
    void aRankNeedsNoDescriptorLaterForAClassThatItsCacheLacks() throws IOException {
        Command job = Command.of(tree.resolve("bin/mocknccl"), "run", "-n", 2, "--faults", "rank-hangs", "--")
                .args(tree.resolve("bin/mock-coll-perf"), "-b", 8, "-e", 8);
        try (Running running = job.start()) {
            running.awaitStderr("injecting");
            List<Long> ranks = running.process()
                    .descendants()
                    .filter(process -> process.info().command().orElse("").endsWith("/mock-coll-perf"))
                    .map(ProcessHandle::pid)
                    .toList();
            assertThat(ranks).hasSize(2);
            for (long pid : ranks) {
                assertThat(Command.of("ls", "-l", "/proc/" + pid + "/fd").run().stdout())
                        .contains("netty-common.jar", "netty-transport.jar", "mocknccl-ptx.jar");
            }
        }
    }

    @Test
    void theCommandRunsFromItsCache() throws IOException {
        assertQuick(logOf("cli.options"));
    }

    @Test
    void theCommandPassesOverAStaleCache() throws IOException {
        Path jar = javaDirectory.resolve("mocknccl-cli.jar");
        Files.setLastModifiedTime(jar, FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(logOf("cli.options")).anyMatch(line -> line.contains("org.mocknccl.cli.Main source: file:"));
    }

    @Test
    void theCommandPassesOverADamagedCache() throws IOException {
        Files.writeString(javaDirectory.resolve("cli.aot"), "damaged");
        var result = Command.of(tree.resolve("bin/mocknccl"), "run", "--", "echo", "ran")
                .run()
                .assertSuccess();
        assertThat(result.stdout() + result.stderr()).isEqualTo("ran\n");
    }

    private static void assertQuick(List<String> log) {
        assertThat(log).anyMatch(line -> line.contains("Initializing 'org/mocknccl/"));
        for (String slow : SLOW_CLASSES) {
            assertThat(log).noneMatch(line -> line.contains("Initializing '" + slow + "'"));
        }
        assertThat(log.stream().filter(line -> line.contains("source: file:")).distinct())
                .as("classes that the training run should load")
                .hasSizeLessThanOrEqualTo(MOST_CLASSES_FROM_JARS);
    }

    private List<String> logOf(String optionsFile) throws IOException {
        Files.writeString(javaDirectory.resolve(optionsFile), "-Xlog:class+load,class+init:stderr:none\n", APPEND);
        return Command.of(tree.resolve("bin/mocknccl"), "run", "-n", 2, "--")
                .args(tree.resolve("bin/mock-coll-perf"), "all_reduce", "-b", 8, "-e", 8, "-n", 1, "-w", 0)
                .run()
                .assertSuccess()
                .stderr()
                .lines()
                .toList();
    }
}
