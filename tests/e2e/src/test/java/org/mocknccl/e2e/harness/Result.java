package org.mocknccl.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** How a process ended. The status of one that was killed is 128 plus the signal. */
public record Result(List<String> command, int status, String stdout, String stderr) {
    public Result assertStatus(int expected) {
        assertThat(status).as("status of %s%n%s%s", command, stdout, stderr).isEqualTo(expected);
        return this;
    }

    public Result assertSuccess() {
        return assertStatus(0);
    }
}
