package org.mocknccl.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mocknccl.e2e.harness.Command;
import org.mocknccl.e2e.harness.Programs;
import org.mocknccl.e2e.harness.Result;

class DriverApiTest {
    @ParameterizedTest
    @CsvSource({
        "entry_points, cuMulticastCreate: this function is not supported",
        "contexts, has been destroyed",
        "modules, load its PTX instead"
    })
    void worksAndExplainsWhatItRefuses(String testCase, String explanation, @TempDir Path directory) {
        Result result = Command.of(Programs.compile("kernel/driver_api.c", "-lcuda"), testCase)
                .in(directory)
                .run()
                .assertSuccess();
        assertThat(result.stderr()).contains(explanation);
    }
}
