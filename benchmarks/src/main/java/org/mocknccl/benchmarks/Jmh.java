package org.mocknccl.benchmarks;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * The scores of one JMH class. Each method runs in a fork that inherits this JVM's options, which are a rank's. A score
 * is the mean of the best of many short iterations, since other work on the machine can only add time.
 */
final class Jmh {
    private static final TimeValue ITERATION = TimeValue.milliseconds(5);
    private static final int WARMUP_ITERATIONS = 100;
    private static final int ITERATIONS = 200;

    private final Class<?> benchmarks;
    private final Map<String, Double> nanosByName = new HashMap<>();

    /** Runs every method with these values of its {@code @Param} fields. JMH's own report goes to the work directory. */
    Jmh(Class<?> benchmarks, Map<String, ?> parameters, Path workDirectory) throws RunnerException {
        this.benchmarks = benchmarks;
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote(benchmarks.getCanonicalName() + "."))
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(WARMUP_ITERATIONS)
                .warmupTime(ITERATION)
                .measurementIterations(ITERATIONS)
                .measurementTime(ITERATION)
                .shouldFailOnError(true)
                .output(workDirectory.resolve("jmh.log").toString());
        parameters.forEach((name, value) -> options.param(name, value.toString()));
        for (RunResult result : new Runner(options.build()).run()) {
            nanosByName.put(
                    result.getParams().getBenchmark(),
                    result.getPrimaryResult().getStatistics().getMin());
        }
    }

    /** The time of one call of a benchmark method. */
    double nanos(String method) {
        Double nanos = nanosByName.get(benchmarks.getCanonicalName() + "." + method);
        if (nanos == null) {
            throw new IllegalArgumentException(benchmarks.getName() + " has no benchmark " + method);
        }
        return nanos;
    }
}
