package org.mocknccl.e2e.harness;

import java.nio.file.Path;
import java.time.Duration;

/** New user, network, mount and PID namespaces. They have no link to anything outside, and end with their script. */
public final class Sandbox {
    private Sandbox() {}

    /** A script of {@code src/test/sh}. */
    public static Command script(String name) {
        Require.tool("ip");
        Require.that(unshare().args("true").run().status() == 0, "user namespaces are not allowed");
        return unshare()
                .args("bash", Path.of("src/test/sh", name).toAbsolutePath())
                .timeout(Duration.ofMinutes(2));
    }

    private static Command unshare() {
        return Command.of(Require.tool("unshare"), "-rmnp", "--kill-child", "--mount-proc");
    }
}
