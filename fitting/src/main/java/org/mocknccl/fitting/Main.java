package org.mocknccl.fitting;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.mocknccl.cli.chart.Chart;
import org.mocknccl.cli.chart.Chart.Dot;
import org.mocknccl.cli.chart.Chart.Scale;
import org.mocknccl.cli.chart.Chart.Style;
import org.mocknccl.cli.chart.Plot;
import org.mocknccl.cli.fit.Calibration;
import org.mocknccl.cli.fit.Quantiles;
import org.mocknccl.cli.fit.Sweep;
import org.mocknccl.cli.output.Numbers;

/** Fits the built-in tunings, writes them and the accuracy plot, and prints the tables of docs/accuracy.md. */
public final class Main {
    private static final long SMALL_BYTES = 64 << 10;
    private static final long LARGE_BYTES = 64 << 20;

    private final List<Prediction> fitted;
    private final List<Prediction> leftOut;

    private Main(List<Prediction> fitted, List<Prediction> leftOut) {
        this.fitted = fitted;
        this.leftOut = leftOut;
    }

    /** Takes the directory of the measurements, and the root of the project. */
    public static void main(String[] arguments) throws IOException {
        Path root = Path.of(arguments[1]);
        Priors priors = new Priors();
        List<Run> runs = Run.readAll(Path.of(arguments[0]), priors);
        Fitted all = Fitted.to(runs, priors);
        all.write(root.resolve(BuiltInFiles.DIRECTORY).resolve("tuning"));

        Map<String, List<Run>> bySource = runs.stream().collect(groupingBy(Run::source, TreeMap::new, toList()));
        List<Prediction> leftOut = bySource.values().stream()
                .flatMap(own ->
                        predict(
                                Fitted.to(
                                        runs.stream()
                                                .filter(run -> !own.contains(run))
                                                .toList(),
                                        priors),
                                own)
                                .stream())
                .toList();
        Main results = new Main(predict(all, runs), leftOut);
        Plot.write(
                root.resolve("docs/accuracy.svg"),
                List.of(new Plot.Row(
                        "Predicted against measured time: fitted to all sources (left), and with each point's source left out (right)",
                        scatter(results.fitted),
                        scatter(leftOut))));

        printHeader("Points");
        results.printRow("All", _ -> true);
        results.printRow("Up to 64 KiB", each -> each.point().bytes() <= SMALL_BYTES);
        results.printRow(
                "Between",
                each -> each.point().bytes() > SMALL_BYTES && each.point().bytes() < LARGE_BYTES);
        results.printRow("From 64 MiB", each -> each.point().bytes() >= LARGE_BYTES);
        results.printRow("One node", each -> each.run().nodes() == 1);
        results.printRow("Several nodes", each -> each.run().nodes() > 1);
        printHeader("Source");
        bySource.keySet()
                .forEach(source ->
                        results.printRow(source, each -> each.run().source().equals(source)));
        printCalibration(all, runs);
    }

    private static List<Prediction> predict(Fitted fitted, List<Run> runs) {
        return runs.stream()
                .filter(Run::healthy)
                .flatMap(run -> fitted.predict(run).stream())
                .toList();
    }

    private static Chart scatter(List<Prediction> predictions) {
        return new Chart("measured (µs)", Scale.LOG, "predicted (µs)", Scale.LOG)
                .add("one node", Style.CLOUD, dots(predictions, run -> run.nodes() == 1))
                .add("several nodes", Style.CLOUD, dots(predictions, run -> run.nodes() > 1))
                .add("exact", Style.LINE, List.of(new Dot(1, 1), new Dot(1e7, 1e7)));
    }

    private static List<Dot> dots(List<Prediction> predictions, Predicate<Run> which) {
        return predictions.stream()
                .filter(each -> which.test(each.run()))
                .map(each -> new Dot(each.point().timeUs(), each.timeUs()))
                .toList();
    }

    private static void printHeader(String first) {
        System.out.println("\n| " + first + " | Count | Fitted to all | Source left out |\n|---|--:|--:|--:|");
    }

    private void printRow(String name, Predicate<Prediction> which) {
        System.out.println("| " + name + " | " + fitted.stream().filter(which).count() + " | " + errors(fitted, which)
                + " | " + errors(leftOut, which) + " |");
    }

    private static String errors(List<Prediction> predictions, Predicate<Prediction> which) {
        return Errors.summary(predictions.stream()
                .filter(which)
                .mapToDouble(Prediction::errorPercent)
                .toArray());
    }

    private static void printCalibration(Fitted fitted, List<Run> runs) {
        Map<String, Double> percents = new TreeMap<>();
        for (Run run : runs) {
            Sweep sweep = fitted.tuned(run);
            percents.put(
                    run.id(), 100 * sweep.with(Calibration.of(List.of(sweep))).medianError());
        }
        double median = Quantiles.median(percents.values().stream().mapToDouble(Double::doubleValue));
        System.out.println("\nAfter calibrating on each of " + runs.size() + " runs, the middle one is off by "
                + Numbers.fixed(median, 1) + "%. Over 5%:");
        percents.forEach((id, percent) -> {
            if (percent > 5) {
                System.out.println(id + ": " + Numbers.fixed(percent, 1) + "%");
            }
        });
    }
}
