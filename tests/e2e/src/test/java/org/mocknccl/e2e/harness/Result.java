package org.mocknccl.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** @param status the exit status, or 128 plus the signal that killed the process */
public record Result(List<String> command, int status, String stdout, String stderr) {
    public Result assertStatus(int expected) {
        assertThat(status).as("status of %s%n%s%s", command, stdout, stderr).isEqualTo(expected);
        return this;
    }

    public Result assertSuccess() {
        return assertStatus(0);
    }
}
