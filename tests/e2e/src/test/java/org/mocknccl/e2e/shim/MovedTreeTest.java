package org.mocknccl.e2e.shim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Require;
import org.mocknccl.e2e.harness.Result;

/** A copy of the libraries, found by a relative path with a space in it, from a directory that the program leaves. */
class MovedTreeTest {
    private static final String LIB = "moved lib";

    @TempDir
    Path directory;

    private Path javaDirectory;

    @BeforeEach
    void copyTheTree() throws IOException {
        Command.of("cp", "-R", Dist.LIB, LIB).in(directory).run().assertSuccess();
        Files.copy(Cases.program("process"), directory.resolve("process"));
        javaDirectory = directory.resolve(LIB).resolve("mocknccl");
    }

    @Test
    void theCacheMovesWithTheTree() {
        boolean built = Files.exists(javaDirectory.resolve("bridge.aot"));
        assertSilentlyPrints(command("./process", "report_cache"), built ? "cached\n" : "not cached\n");
    }

    @Test
    void aStaleCacheIsPassedOver() throws IOException {
        Files.write(javaDirectory.resolve("mocknccl-engine.jar"), new byte[] {1}, StandardOpenOption.APPEND);
        assertSilentlyPrints(command("./process", "report_cache"), "not cached\n");
    }

    @Test
    void aDamagedCacheIsPassedOver() throws IOException {
        Files.writeString(javaDirectory.resolve("bridge.aot"), "damaged");
        assertSilentlyPrints(command("./process", "report_cache"), "not cached\n");
    }

    @Test
    void runsFromAPathOutsideAscii() {
        String script =
                "lib=$(printf 'b\\303\\274ro'); mv \"$0\" $lib; LC_ALL=C LD_LIBRARY_PATH=$lib ./process report_cache;"
                        + " status=$?; mv $lib \"$0\"; exit $status";
        assertThat(command("sh", "-c", script, LIB).run().assertSuccess().stderr())
                .isEmpty();
    }

    @Test
    void runsAsAnUnknownUserWithNoHomeAndNothingToWriteTo() {
        Path unshare = Require.tool("unshare");
        Require.that(Command.of(unshare, "-rm", "true").run().status() == 0, "user namespaces are not allowed");
        String script = "mount -o remount,bind,ro /"
                + " && exec unshare --map-user=54321 --map-group=54321 ./process report_cache";
        Result result = command(unshare, "-rm", "sh", "-c", script)
                .withoutEnv("HOME")
                .run()
                .assertSuccess();
        assertThat(result.stderr()).isEmpty();
    }

    @Test
    void aMissingPartIsNamed() throws IOException {
        for (String part : new String[] {"mocknccl-native-bridge.jar", "jvm.options", "runtime/lib/server/libjvm.so"}) {
            Files.delete(javaDirectory.resolve(part));
            assertThat(command("./process", "report_failure")
                            .run()
                            .assertSuccess()
                            .stdout())
                    .startsWith("ncclGetVersion: the engine cannot start: ")
                    .contains(part);
        }
    }

    private Command command(Object... words) {
        return Command.of(words).in(directory).env("LD_LIBRARY_PATH", LIB);
    }

    private static void assertSilentlyPrints(Command command, String expected) {
        Result result = command.run().assertSuccess();
        assertThat(result.stdout() + result.stderr()).isEqualTo(expected);
    }
}
