package org.mocknccl.benchmarks;

import java.io.IOException;
import java.util.stream.DoubleStream;

/**
 * One figure of ours beside its baseline or its budget, both from the same run.
 *
 * @param limit the largest ratio of ours to the baseline that meets the target; {@link #NO_TARGET} if there is none
 */
record Row(String measure, String unit, double ours, double baseline, double limit) {
    static final double NO_TARGET = Double.POSITIVE_INFINITY;

    interface Side {
        double measure() throws IOException, InterruptedException;
    }

    /** The sides take turns, so that a change in the machine's pace hits both. Each figure is a median. */
    static Row alternating(String measure, String unit, int rounds, Side ours, Side baseline, double limit)
            throws IOException, InterruptedException {
        double[] own = new double[rounds];
        double[] theirs = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            own[round] = ours.measure();
            theirs[round] = baseline.measure();
        }
        return new Row(measure, unit, median(DoubleStream.of(own)), median(DoubleStream.of(theirs)), limit);
    }

    static double median(DoubleStream figures) {
        double[] sorted = figures.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double ratio() {
        return ours / baseline;
    }

    String verdict() {
        return limit == NO_TARGET ? "" : "at most " + limit + (ratio() <= limit ? ": met" : ": MISSED");
    }
}
