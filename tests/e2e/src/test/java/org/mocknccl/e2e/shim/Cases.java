package org.mocknccl.e2e.shim;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Programs;
import org.mocknccl.e2e.harness.Result;

/** The programs of {@code src/test/c/shim}, which check themselves. */
final class Cases {
    static final Path JDK = Path.of(System.getProperty("java.home"));

    private Cases() {}

    static Path program(String name) {
        return Programs.compile(
                "shim/" + name + ".c", "-I" + JDK.resolve("include"), "-I" + JDK.resolve("include/linux"), "-lcuda");
    }

    static Command of(String program, String testCase) {
        return Command.of(program(program), testCase);
    }

    static void assertPassesSilently(Command command) {
        Result result = command.run().assertSuccess();
        assertThat(result.stdout() + result.stderr()).isEmpty();
    }
}
