package org.mocknccl.e2e.shim;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.e2e.harness.Dist;

class ClockTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "start_is_free",
                "all_clocks_share_the_offset",
                "jvm_sees_real_time",
                "wall_clock",
                "resumed_clock_runs_in_calls",
                "waits_keep_their_length",
                "sleep_is_charged",
                "never_goes_backwards",
                "runs_in_yield_loops_and_children",
                "preemption_is_not_charged"
            })
    void theProgramSeesTheCompensatedClock(String testCase) {
        Cases.assertPassesSilently(Cases.of("clock", testCase).env("LD_PRELOAD", Dist.CLOCK_PRELOAD.getFileName()));
    }
}
