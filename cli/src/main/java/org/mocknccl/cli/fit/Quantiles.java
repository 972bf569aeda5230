package org.mocknccl.cli.fit;

import java.util.stream.DoubleStream;

/** Order statistics of at least one value. */
public final class Quantiles {
    private Quantiles() {}

    public static double median(DoubleStream values) {
        return of(values, 0.5);
    }

    /** Interpolates between the two nearest values. */
    public static double of(DoubleStream values, double share) {
        double[] sorted = values.sorted().toArray();
        double position = share * (sorted.length - 1);
        double below = sorted[(int) position];
        return below + (sorted[(int) Math.ceil(position)] - below) * (position % 1);
    }
}
