package org.mocknccl.e2e.nccl;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Dist;
import org.mocknccl.e2e.harness.Programs;
import org.mocknccl.e2e.harness.Result;

/** Each mistake is explained with no set-up, and its corrected twin passes in silence. */
class DiagnosisTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            different_counts     | true  | disagree at collective number 2: rank 0 .* AllReduce\\(count=8,.* rank 1 .*count=9,
            ungrouped_exchange   | true  | deadlock: rank . .* waits in Send.*; rank . .* waits in Send
            opposite_orders      | true  | deadlock: .* waits in AllReduce.* is busy in commId
            receive_with_no_send | true  | deadlock: .*rank 0 .* waits in Recv\\(count=4, ncclInt32, peer=1\\) for rank 1
            send_with_no_receive | false | rank 0 .* called Send\\(count=4.*rank 1 ends without a matching receive
            leaves_early         | true  | rank 1 .* has exited, while rank 0 waits for it in AllReduce
            missing_for_long     | false | rank 0 has waited . s in AllReduce.* for rank 1 .*goes on waiting
            bytes_for_elements   | true  | 1600 bytes at 0x\\w+ overrun the allocation of 400 bytes
            misspelt_variable    | false | 'NCCL_SOCKET_IFNAME-'; did you mean NCCL_SOCKET_IFNAME\\?
            """)
    void explains(String mistake, boolean fails, String report) {
        Command command = Command.of(Dist.MOCKNCCL, "run", "-n", 2, "--", Programs.compile("nccl/mistakes.c"), mistake);
        assertThat(command.env("CORRECTED", 1).run().assertSuccess().stderr()).isEmpty();

        // The limit is also that of the rendezvous, which a busy machine must not reach.
        Result result = command.withoutEnv("CORRECTED")
                .env("MOCK_NCCL_TIMEOUT_S", mistake.equals("missing_for_long") ? 3 : 60)
                .run();
        assertThat(result.stderr()).containsPattern(report);
        assertThat(result.status() != 0).as(result.stderr()).isEqualTo(fails);
    }
}
