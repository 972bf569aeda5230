package org.mocknccl.cli.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a program as a shell would. {@link ProcessBuilder} searches this JVM's PATH, not the child's. */
public final class SearchPath {
    private SearchPath() {}

    public static Optional<String> find(String program, Map<String, String> environment) {
        Stream<String> candidates = program.contains("/")
                ? Stream.of(program)
                : Stream.of(of(environment).split(":", -1))
                        .map(directory -> (directory.isEmpty() ? "." : directory) + "/" + program);
        return candidates
                .filter(file -> Files.isRegularFile(Path.of(file)) && Files.isExecutable(Path.of(file)))
                .findFirst();
    }

    static String of(Map<String, String> environment) {
        return environment.getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin");
    }
}
