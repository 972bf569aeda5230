package org.mocknccl.e2e.harness;

import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a test needs from the machine. Without it the test is skipped, but where {@code CI} is set it fails. */
public final class Require {
    private Require() {}

    /** A program on the PATH or in CUDA's usual directory. */
    public static Path tool(String name) {
        Optional<Path> found = Pattern.compile(":")
                .splitAsStream(System.getenv("PATH") + ":/usr/local/cuda/bin")
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
        that(found.isPresent(), name + " is not installed");
        return found.orElseThrow();
    }

    /** The directory that an environment variable names. */
    public static Path directory(String variable) {
        String value = System.getenv().getOrDefault(variable, "");
        that(!value.isEmpty() && Files.isDirectory(Path.of(value)), variable + " names no directory");
        return Path.of(value);
    }

    public static void that(boolean available, String whatIsMissing) {
        if (!available && System.getenv("CI") != null) {
            fail(whatIsMissing);
        }
        assumeTrue(available, whatIsMissing);
    }
}
