package org.mocknccl.cli;

import java.util.Comparator;
import java.util.List;
import org.mocknccl.cli.chart.Chart;
import org.mocknccl.cli.chart.Chart.Dot;
import org.mocknccl.cli.chart.Chart.Scale;
import org.mocknccl.cli.chart.Chart.Style;
import org.mocknccl.cli.chart.Plot;
import org.mocknccl.cli.fit.Sweep.Point;

/** Times over sizes, to be drawn. */
record Curve(String name, Style style, List<Point> points) {

    /** Bus bandwidth beside time. Size 0 has no place on the axis, and is left out. */
    static Plot.Row row(String title, double busFactor, Curve... curves) {
        Chart bandwidth = new Chart("size (bytes)", Scale.BYTES, "bus bandwidth (GB/s)", Scale.LINEAR);
        Chart time = new Chart("size (bytes)", Scale.BYTES, "time (µs)", Scale.LOG);
        for (Curve curve : curves) {
            List<Point> points = curve.points().stream()
                    .filter(point -> point.bytes() > 0 && point.timeUs() > 0)
                    .sorted(Comparator.comparingLong(Point::bytes))
                    .toList();
            bandwidth.add(
                    curve.name(),
                    curve.style(),
                    points.stream()
                            .map(point -> new Dot((double) point.bytes(), busFactor * point.gbs()))
                            .toList());
            time.add(
                    curve.name(),
                    curve.style(),
                    points.stream()
                            .map(point -> new Dot((double) point.bytes(), point.timeUs()))
                            .toList());
        }
        return new Plot.Row(title, bandwidth, time);
    }
}
