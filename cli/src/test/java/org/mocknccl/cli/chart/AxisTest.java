package org.mocknccl.cli.chart;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AxisTest {
    @ParameterizedTest
    @CsvSource({
        "LINEAR, 3, 230, 0 50 100 150 200 250",
        "LINEAR, 0, 0, 0 0.2 0.4 0.6 0.8 1",
        "LOG, 0.5, 20000, 0.1 1 10 100 1000 1e4 1e5",
        "BYTES, 8, 1073741824, 8 128 2K 32K 512K 8M 128M 2G",
        "BYTES, 1024, 1024, 1K 2K"
    })
    void coversTheValuesWithRoundTicks(Chart.Scale scale, double least, double most, String labels) {
        Axis axis = Axis.covering(scale, DoubleStream.of(least, most).summaryStatistics());

        assertThat(String.join(" ", axis.labels())).isEqualTo(labels);
        assertThat(axis.share(least)).isBetween(0.0, 1.0);
        assertThat(axis.share(most)).isBetween(0.0, 1.0);
    }

    @Test
    void mayEndBetweenTicks() {
        Axis axis = Axis.upTo(50, 4, String::valueOf);

        assertThat(axis.ticks()).containsExactly(0.0, 20.0, 40.0);
        assertThat(axis.share(40)).isEqualTo(0.8);
    }
}
