package org.mocknccl.benchmarks;

import java.util.List;

/** A group of comparisons. To add one, list it in {@link Benchmarks}. */
interface Benchmark {
    /** Selects it, as in {@code make bench ONLY=kernel}. */
    String name();

    /** Throws if a tool is missing, or if the two sides do not compute the same. */
    List<Row> run(Workbench bench) throws Throwable;
}
