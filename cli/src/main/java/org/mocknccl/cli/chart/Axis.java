package org.mocknccl.cli.chart;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.mocknccl.cli.output.Numbers;

/** A range of values with round ticks. It starts at its first tick. */
public record Axis(boolean logarithmic, List<Double> ticks, double end, DoubleFunction<String> label) {
    private static final int MOST_STEPS = 7;

    /** The rectangle that the grid fills. Shares run from 0 to 1, rightwards and upwards. */
    public record Area(int leftPx, int topPx, int rightPx, int bottomPx) {
        double xPx(double share) {
            return leftPx + share * (rightPx - leftPx);
        }

        double yPx(double share) {
            return bottomPx - share * (bottomPx - topPx);
        }
    }

    /** Linear from 0 to a positive end, which need not be a tick. */
    public static Axis upTo(double end, int mostSteps, DoubleFunction<String> label) {
        double step = roundStep(end / mostSteps);
        return new Axis(false, multiples(step, (int) (end / step)), end, label);
    }

    /** Ends at the first tick that no value exceeds. */
    static Axis covering(Chart.Scale scale, DoubleSummaryStatistics values) {
        return switch (scale) {
            case BYTES -> powers(2, values, bytes -> Numbers.size((long) bytes));
            case LOG -> powers(10, values, Axis::shortened);
            case LINEAR -> fromZero(values.getMax() > 0 ? values.getMax() : 1);
        };
    }

    /** A vertical grid line for each tick, and its label on the given baseline. */
    public void drawAcross(Markup svg, Area area, int baselinePx) {
        for (double tick : ticks) {
            double xPx = area.xPx(share(tick));
            gridLine(svg, xPx, area.topPx(), xPx, area.bottomPx());
            svg.element("text", label.apply(tick), "x", xPx, "y", baselinePx, "text-anchor", "middle");
        }
    }

    /** A horizontal grid line for each tick, and its label on the left. */
    void drawUp(Markup svg, Area area) {
        for (double tick : ticks) {
            double yPx = area.yPx(share(tick));
            gridLine(svg, area.leftPx(), yPx, area.rightPx(), yPx);
            svg.element("text", label.apply(tick), "x", area.leftPx() - 6, "y", yPx + 4, "text-anchor", "end");
        }
    }

    List<String> labels() {
        return ticks.stream().map(label::apply).toList();
    }

    /** Where a value lies, from 0 to 1. */
    double share(double value) {
        return (scaled(value) - scaled(ticks.getFirst())) / (scaled(end) - scaled(ticks.getFirst()));
    }

    private double scaled(double value) {
        return logarithmic ? Math.log(value) : value;
    }

    private static void gridLine(Markup svg, double x1Px, double y1Px, double x2Px, double y2Px) {
        svg.element("line", "", "x1", x1Px, "y1", y1Px, "x2", x2Px, "y2", y2Px, "stroke", "#dddddd");
    }

    private static Axis powers(int base, DoubleSummaryStatistics values, DoubleFunction<String> label) {
        int first = (int) Math.floor(Math.log(values.getMin()) / Math.log(base) + 1e-9);
        int last = Math.max(first + 1, (int) Math.ceil(Math.log(values.getMax()) / Math.log(base) - 1e-9));
        int step = Math.ceilDiv(last - first, MOST_STEPS);
        List<Double> ticks = IntStream.rangeClosed(0, Math.ceilDiv(last - first, step))
                .mapToObj(i -> Math.pow(base, first + i * step))
                .toList();
        return new Axis(true, ticks, ticks.getLast(), label);
    }

    private static Axis fromZero(double most) {
        double step = roundStep(most / MOST_STEPS);
        List<Double> ticks = multiples(step, (int) Math.ceil(most / step));
        return new Axis(false, ticks, ticks.getLast(), value -> Numbers.significant(value, 3));
    }

    /** Rounds up to 1, 2 or 5 times a power of ten. */
    private static double roundStep(double least) {
        double decade = Math.pow(10, Math.floor(Math.log10(least)));
        return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    }

    private static List<Double> multiples(double step, int steps) {
        return IntStream.rangeClosed(0, steps).mapToObj(i -> i * step).toList();
    }

    private static String shortened(double value) {
        return value >= 1e4 ? "1e" + Math.round(Math.log10(value)) : Numbers.significant(value, 3);
    }
}
