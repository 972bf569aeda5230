package org.mocknccl.cli.report.read;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The timelines of a directory.
 *
 * @param files those that could be read
 * @param problems what could not be read or is no longer there, each as a sentence
 */
public record Run(List<Path> files, List<Communicator> communicators, List<String> problems) {
    private static final int MOST_LAUNCHES = 500_000;

    /** Throws if the directory cannot be listed, or holds a timeline of a newer format. */
    public static Run read(Path directory) throws IOException {
        return read(directory, MOST_LAUNCHES);
    }

    static Run read(Path directory, int mostLaunches) throws IOException {
        return new RunReader(directory, mostLaunches).read();
    }

    public List<Rank> ranks() {
        return communicators.stream()
                .flatMap(comm -> comm.ranks().values().stream())
                .toList();
    }
}
