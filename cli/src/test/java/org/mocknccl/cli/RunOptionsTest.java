package org.mocknccl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mocknccl.model.config.Setting;

class RunOptionsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "run -- true",
                "run -n 2 -- prog -n 3 --clock -- --help @file",
                "run -n 2 --clock wall -n junk --clock compensated -- prog",
                "run --token  -- prog ",
                "run --token \"${user.name}\" --profile @file -- env",
                "run --token run -- -- x"
            })
    void aPlainLineIsReadAsPicocliReadsIt(String line) {
        String[] arguments = line.split(" ", -1);
        var parsed = Commands.commandLine(Map.of()).parseArgs(arguments).subcommand();
        RunCommand run = parsed.commandSpec().commandLine().getCommand();
        assertThat(RunOptions.ofPlain(List.of(arguments))).isEqualTo(run.options());
    }

    @ParameterizedTest
    @EnumSource
    void everySettingIsPlain(Setting setting) {
        aPlainLineIsReadAsPicocliReadsIt("run " + setting.flag() + " value -- prog");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "--",
                "run",
                "run --",
                "run prog",
                "run prog x -- y",
                "env -- prog",
                "run -n -- prog",
                "run -n --help -- prog",
                "run -n2 --clock=wall -- prog",
                "run --dry-run -n 2 -- prog",
                "run --clok wall -- prog"
            })
    void anyOtherLineIsLeftToPicocli(String line) {
        assertThat(RunOptions.ofPlain(List.of(line.split(" ", -1)))).isNull();
    }
}
