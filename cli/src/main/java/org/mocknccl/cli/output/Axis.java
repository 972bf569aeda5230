package org.mocknccl.cli.output;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/** One axis of a chart. Its range runs from its first tick to its last. */
record Axis(boolean logarithmic, List<Double> ticks, DoubleFunction<String> label) {
    private static final int MOST_TICKS = 7;

    static Axis of(Chart.Scale scale, DoubleSummaryStatistics values) {
        return switch (scale) {
            case BYTES -> powers(2, values, bytes -> Numbers.size((long) bytes));
            case LOG -> powers(10, values, Axis::shortened);
            case LINEAR -> fromZero(values.getMax());
        };
    }

    /** Where a value lies, from 0 to 1. */
    double position(double value) {
        return (scaled(value) - scaled(ticks.getFirst())) / (scaled(ticks.getLast()) - scaled(ticks.getFirst()));
    }

    private double scaled(double value) {
        return logarithmic ? Math.log(value) : value;
    }

    private static Axis powers(int base, DoubleSummaryStatistics values, DoubleFunction<String> label) {
        int first = (int) Math.floor(Math.log(values.getMin()) / Math.log(base) + 1e-9);
        int last = Math.max(first + 1, (int) Math.ceil(Math.log(values.getMax()) / Math.log(base) - 1e-9));
        int step = Math.ceilDiv(last - first, MOST_TICKS);
        return new Axis(
                true,
                IntStream.rangeClosed(0, Math.ceilDiv(last - first, step))
                        .mapToObj(i -> Math.pow(base, first + i * step))
                        .toList(),
                label);
    }

    private static Axis fromZero(double max) {
        double top = max > 0 ? max : 1;
        double decade = Math.pow(10, Math.floor(Math.log10(top / MOST_TICKS)));
        double step = decade
                * IntStream.of(1, 2, 5)
                        .filter(multiple -> multiple * decade * MOST_TICKS >= top)
                        .findFirst()
                        .orElse(10);
        return new Axis(
                false,
                IntStream.rangeClosed(0, (int) Math.ceil(top / step))
                        .mapToObj(i -> i * step)
                        .toList(),
                value -> Numbers.significant(value, 3));
    }

    private static String shortened(double value) {
        return value >= 1e4 ? "1e" + Math.round(Math.log10(value)) : Numbers.significant(value, 3);
    }
}
