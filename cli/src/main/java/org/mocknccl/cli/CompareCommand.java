package org.mocknccl.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.mocknccl.cli.ClusterOptions.Job;
import org.mocknccl.cli.chart.Chart;
import org.mocknccl.cli.chart.Plot;
import org.mocknccl.cli.fit.Quantiles;
import org.mocknccl.cli.fit.Sweep.Point;
import org.mocknccl.cli.log.Failure;
import org.mocknccl.cli.log.LogReader;
import org.mocknccl.cli.log.LoggedRun;
import org.mocknccl.cli.output.Numbers;
import org.mocknccl.cli.output.Table;
import org.mocknccl.model.config.Value;
import org.mocknccl.model.cost.CostModel;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "compare",
        description = "Hold a log of nccl-tests against a profile.",
        footer =
                "%nThe exit status is 1 if a run is too slow, has wrong values or did not run to its end, and 2 for bad input.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class CompareCommand implements Callable<Integer> {
    private static final long LARGE_BYTES = 64 << 20;

    /** In rising order of concern. */
    private enum Verdict {
        NORMAL("PASS: as the profile predicts"),
        FASTER("PASS: faster than the profile predicts, which may describe other hardware"),
        SLOWER("FAIL: slower than the profile predicts");

        private final String text;

        Verdict(String text) {
            this.text = text;
        }
    }

    @Parameters(paramLabel = "LOG", description = "What nccl-tests printed; - is standard input.")
    String log = "";

    @Mixin
    ClusterOptions options;

    @Option(
            names = "--tolerance",
            paramLabel = "PERCENT",
            description = "How much longer the median size from 64 MiB up may take. Default: 25.")
    String tolerance = "25";

    @Option(
            names = "--small-tolerance",
            paramLabel = "PERCENT",
            description = "The same below 64 MiB, where healthy clusters differ more. Default: 4 times --tolerance.")
    @Nullable
    String smallTolerance;

    @Option(names = "--plot", paramLabel = "FILE.svg", description = "Also draw the measurements over the model.")
    @Nullable
    Path plot;

    CompareCommand(Map<String, String> environment) {
        options = new ClusterOptions(environment);
    }

    @Override
    public Integer call() throws IOException {
        double largePercent = new Value(tolerance, "--tolerance").number(0, 1e6);
        double smallPercent = smallTolerance == null
                ? 4 * largePercent
                : new Value(smallTolerance, "--small-tolerance").number(0, 1e6);
        options.requireNotAnInput(plot, List.of(log));
        List<Plot.Row> charts = new ArrayList<>();
        boolean failed = false;
        for (LoggedRun run : LogReader.read(log, options::warn)) {
            Optional<Verdict> speed = new LoggedJob(options, run)
                    .find()
                    .map(job -> compare(job, run.points(), smallPercent, largePercent, charts));
            Failure failure = run.failure().orElse(null);
            if (failure == null) {
                speed.ifPresent(verdict -> out().println(verdict.text));
            } else {
                out().println("# " + (failure.evidence().isEmpty() ? run.place() : failure.evidence()));
                out().println("FAIL: " + failure.kind());
            }
            failed |= failure != null || speed.equals(Optional.of(Verdict.SLOWER));
        }
        if (plot != null && charts.isEmpty()) {
            options.warn("there is no row to plot");
        } else if (plot != null) {
            Plot.write(plot, charts);
        }
        return failed ? 1 : 0;
    }

    /** Prints the run's table, and adds its chart. */
    private Verdict compare(
            Job job, List<Point> measured, double smallPercent, double largePercent, List<Plot.Row> charts) {
        CostModel model = job.cluster().model();
        List<Point> modelled = measured.stream()
                .map(point -> new Point(
                        point.bytes(),
                        model.estimate(job.benchmark().collective(), point.bytes())
                                .timeUs()))
                .toList();
        List<Double> small = new ArrayList<>();
        List<Double> large = new ArrayList<>();
        Table table = new Table("bytes", "time_us", "model_us", "busbw_gbs", "model_gbs", "longer_percent");
        for (int i = 0; i < measured.size(); i++) {
            double percent = 100 * (measured.get(i).timeUs() / modelled.get(i).timeUs() - 1);
            (measured.get(i).bytes() < LARGE_BYTES ? small : large).add(percent);
            addRow(table, measured.get(i), modelled.get(i), job.busFactor(), percent);
        }
        out().println("# " + job.describe());
        table.print(Table.Format.TABLE, out());
        charts.add(Curve.row(
                job.describe(),
                job.busFactor(),
                new Curve("model", Chart.Style.LINE, modelled),
                new Curve("measured", Chart.Style.DOTS, measured)));
        return worse(judge("below 64 MiB", small, smallPercent), judge("from 64 MiB", large, largePercent));
    }

    private static void addRow(Table table, Point measured, Point modelled, double busFactor, double percent) {
        table.add(
                Long.toString(measured.bytes()),
                Numbers.fixed(measured.timeUs(), 2),
                Numbers.fixed(modelled.timeUs(), 2),
                Numbers.fixed(measured.gbs() * busFactor, 2),
                Numbers.fixed(modelled.gbs() * busFactor, 2),
                Numbers.fixed(percent, 1));
    }

    private Verdict judge(String sizes, List<Double> percents, double allowedPercent) {
        if (percents.isEmpty()) {
            out().println("# " + sizes + ": not measured");
            return Verdict.NORMAL;
        }
        double median = Quantiles.median(percents.stream().mapToDouble(Double::doubleValue));
        out().println("# " + sizes + ": the median size takes " + Numbers.fixed(Math.abs(median), 1) + "% "
                + (median < 0 ? "less" : "more") + " time than the model; " + Value.plain(allowedPercent)
                + "% more is allowed");
        boolean faster = (100 + median) * (100 + allowedPercent) < 100 * 100;
        return median > allowedPercent ? Verdict.SLOWER : faster ? Verdict.FASTER : Verdict.NORMAL;
    }

    private static Verdict worse(Verdict a, Verdict b) {
        return a.compareTo(b) >= 0 ? a : b;
    }

    private PrintWriter out() {
        return options.spec.commandLine().getOut();
    }
}
