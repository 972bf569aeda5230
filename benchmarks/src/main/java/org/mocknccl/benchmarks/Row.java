package org.mocknccl.benchmarks;

/**
 * One figure of ours beside its baseline, both from the same run.
 *
 * @param limit the largest ratio of ours to the baseline that meets the target
 */
record Row(String measure, String unit, double ours, double baseline, double limit) {
    double ratio() {
        return ours / baseline;
    }

    boolean meetsTarget() {
        return ratio() <= limit;
    }
}
