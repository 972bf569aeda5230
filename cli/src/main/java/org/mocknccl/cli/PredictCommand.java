package org.mocknccl.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.mocknccl.cli.ClusterOptions.Job;
import org.mocknccl.cli.chart.Chart;
import org.mocknccl.cli.chart.Plot;
import org.mocknccl.cli.fit.Sweep.Point;
import org.mocknccl.cli.output.Numbers;
import org.mocknccl.cli.output.Table;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.model.cost.CostModel;
import org.mocknccl.model.cost.Estimate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "predict",
        description = "Print what nccl-tests would show on a cluster, and which algorithm and link decide.",
        footer = "%nNCCL_ALGO, NCCL_PROTO, NCCL_IB_HCA and the like are read from the environment.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class PredictCommand implements Callable<Integer> {
    @Mixin
    ClusterOptions options;

    @Mixin
    SizeOptions sizes = new SizeOptions();

    @Option(names = "--format", paramLabel = "table|csv|json", description = "Default: table.")
    Table.Format format = Table.Format.TABLE;

    @Option(names = "--plot", paramLabel = "FILE.svg", description = "Also draw bandwidth and time against size.")
    @Nullable
    Path plot;

    PredictCommand(Map<String, String> environment) {
        options = new ClusterOptions(environment);
    }

    @Override
    public Integer call() throws IOException {
        options.requireNotAnInput(plot, List.of());
        Job job = options.job();
        CostModel model = job.cluster().model();
        model.remarks().forEach(options::warn);
        Table table = new Table("bytes", "time_us", "algbw_gbs", "busbw_gbs", "algorithm", "link");
        int decimals = format == Table.Format.TABLE ? 2 : 6;
        List<Point> points = new ArrayList<>();
        for (long bytes : sizes.sizes()) {
            Estimate estimate = model.estimate(job.benchmark().collective(), bytes);
            Point point = new Point(bytes, estimate.timeUs());
            points.add(point);
            table.add(
                    Long.toString(bytes),
                    Numbers.fixed(point.timeUs(), decimals),
                    Numbers.fixed(point.gbs(), decimals),
                    Numbers.fixed(point.gbs() * job.busFactor(), decimals),
                    estimate.algorithm(),
                    estimate.link());
        }
        if (plot != null) {
            if (points.stream().allMatch(point -> point.gbs() == 0)) {
                throw new ConfigException("--plot needs a size above 0");
            }
            Plot.write(
                    plot,
                    List.of(Curve.row(job.describe(), job.busFactor(), new Curve("model", Chart.Style.LINE, points))));
        }
        PrintWriter out = options.spec.commandLine().getOut();
        if (format == Table.Format.TABLE) {
            out.println("# " + job.describe());
        }
        table.print(format, out);
        return 0;
    }
}
