package org.mocknccl.cli.report.page;

/** Round steps for an axis. */
final class Ticks {
    private Ticks() {}

    /** The least of 1, 2 or 5 times a power of ten that covers a positive span in this many steps. */
    static double step(double span, int mostSteps) {
        double least = span / mostSteps;
        double decade = Math.pow(10, Math.floor(Math.log10(least)));
        return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    }
}
