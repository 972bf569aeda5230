package org.mocknccl.model.config;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds variables that are one slip of the finger from one of NCCL's, which NCCL would ignore in silence. */
final class NearMisses {
    private static final String PREFIX = "NCCL_";

    private NearMisses() {}

    /** A sentence for each. */
    static List<String> in(Set<String> variables) {
        return variables.stream()
                .filter(name -> mayBeMeant(name) && NcclVariables.find(name).isEmpty())
                .sorted()
                .flatMap(name -> Spelling.nearest(name, NcclVariables.names(), 1)
                        .map(meant -> "NCCL ignores the variable '" + name + "'; did you mean " + meant + "?")
                        .stream())
                .toList();
    }

    /** Whether it begins within one edit of the prefix, which leaves the start or the end of that whole. */
    private static boolean mayBeMeant(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        return (upper.startsWith("NC") || upper.contains("L_"))
                && IntStream.rangeClosed(PREFIX.length() - 1, Math.min(name.length(), PREFIX.length() + 1))
                        .anyMatch(end -> Spelling.nearest(name.substring(0, end), List.of(PREFIX), 1)
                                .isPresent());
    }
}
