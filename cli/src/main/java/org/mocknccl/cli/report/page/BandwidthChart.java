package org.mocknccl.cli.report.page;

import java.util.List;
import org.mocknccl.cli.chart.Chart;
import org.mocknccl.cli.chart.Chart.Dot;
import org.mocknccl.cli.chart.Chart.Scale;
import org.mocknccl.cli.chart.Chart.Style;
import org.mocknccl.cli.chart.Markup;
import org.mocknccl.cli.report.analysis.Curve;

/** Bus bandwidth against the logarithm of size. */
final class BandwidthChart {
    private static final int WIDTH_PX = 1000;
    private static final int HEIGHT_PX = 280;
    private static final int LONGEST_LABEL = 44;

    private BandwidthChart() {}

    static String label(Curve curve) {
        Curve.Kind kind = curve.kind();
        return kind.name() + ", " + ReportText.count(kind.ranks(), "rank") + " on "
                + ReportText.count(kind.nodes(), "node");
    }

    static void draw(Markup html, List<Curve> curves) {
        var chart = new Chart("size (bytes)", Scale.BYTES, "bus bandwidth (GB/s)", Scale.LINEAR);
        for (Curve curve : curves) {
            List<Dot> dots = curve.points().stream()
                    .map(point -> dot(point.bytes(), curve.busbwGbs(point)))
                    .toList();
            chart.add(ReportText.clip(label(curve), LONGEST_LABEL), Style.LINE, dots);
        }
        html.open(
                "svg",
                "viewBox",
                "0 0 " + WIDTH_PX + " " + HEIGHT_PX,
                "role",
                "img",
                "aria-label",
                "Bandwidth by size");
        chart.draw(html, WIDTH_PX, HEIGHT_PX);
        html.close();
    }

    private static Dot dot(double bytes, double busbwGbs) {
        return new Dot(bytes, busbwGbs, ReportText.bytes(bytes) + ": " + ReportText.number(busbwGbs) + " GB/s");
    }
}
