package org.mocknccl.e2e.packaging;

import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;

final class Make {
    private Make() {}

    /** Runs a target on the tree as it is: a rebuild would pull it from under the other tests. */
    static Command of(Object... words) {
        return Command.of("make", "--old-file=all")
                .args(words)
                .withoutEnv("MAKEFLAGS")
                .withoutEnv("MAKELEVEL")
                .withoutEnv("LD_LIBRARY_PATH")
                .in(Dist.REPOSITORY);
    }
}
