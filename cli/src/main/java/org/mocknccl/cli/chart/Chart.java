package org.mocknccl.cli.chart;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.mocknccl.cli.chart.Axis.Area;
import org.mocknccl.cli.output.Numbers;

/** Lines and dots on two axes, under a legend. It takes only its font from the SVG around it. */
public final class Chart {
    /** Mostly from Okabe and Ito's palette, which colour-blind readers can tell apart. */
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#555555", "#008060", "#b0508c", "#8a6d00");

    public static final int MOST_SERIES = COLOURS.size();

    static final int LEAST_LEFT_PX = 66;

    /** An estimate for a font of 12 pixels, since only the viewer can measure text. */
    private static final int CHARACTER_PX = 7;

    private static final int LEGEND_ROW_PX = 18;

    /** BYTES is logarithmic, with ticks at powers of two. */
    public enum Scale {
        LINEAR,
        LOG,
        BYTES
    }

    /** CLOUD is for thousands of points. */
    public enum Style {
        LINE,
        DOTS,
        CLOUD
    }

    /** Both coordinates are positive on a logarithmic scale. A dot with a tooltip is marked even on a line. */
    public record Dot(double x, double y, String tooltip) {
        public Dot(double x, double y) {
            this(x, y, "");
        }
    }

    private record Series(String name, Style style, List<Dot> dots) {}

    private final String xTitle;
    private final Scale xScale;
    private final String yTitle;
    private final Scale yScale;
    private final List<Series> series = new ArrayList<>();

    public Chart(String xTitle, Scale xScale, String yTitle, Scale yScale) {
        this.xTitle = xTitle;
        this.xScale = xScale;
        this.yTitle = yTitle;
        this.yScale = yScale;
    }

    public Chart add(String name, Style style, List<Dot> dots) {
        series.add(new Series(name, style, dots));
        return this;
    }

    /** Fills a rectangle of this size at the origin. The chart must have a dot. */
    public void draw(Markup svg, int widthPx, int heightPx) {
        List<Dot> all = series.stream().flatMap(each -> each.dots().stream()).toList();
        Axis x = Axis.covering(xScale, all.stream().mapToDouble(Dot::x).summaryStatistics());
        Axis y = Axis.covering(yScale, all.stream().mapToDouble(Dot::y).summaryStatistics());
        int leftPx = Math.max(LEAST_LEFT_PX, 30 + widestPx(y.labels().stream()));
        int rightPx = widthPx - 24;
        var area = new Area(leftPx, drawLegend(svg, leftPx, rightPx) + 8, rightPx, heightPx - 50);
        x.drawAcross(svg, area, area.bottomPx() + 17);
        y.drawUp(svg, area);
        svg.element("text", xTitle, "x", area.xPx(0.5), "y", area.bottomPx() + 37, "text-anchor", "middle");
        svg.element("text", yTitle, "transform", "rotate(-90)", "x", -area.yPx(0.5), "y", 18, "text-anchor", "middle");
        for (int i = 0; i < series.size(); i++) {
            drawSeries(
                    svg,
                    series.get(i),
                    COLOURS.get(i),
                    dot -> area.xPx(x.share(dot.x())),
                    dot -> area.yPx(y.share(dot.y())));
        }
    }

    /** Returns its height in pixels. */
    private int drawLegend(Markup svg, int leftPx, int rightPx) {
        int columnPx = 35 + widestPx(series.stream().map(Series::name));
        int columns = Math.max(1, (rightPx - leftPx) / columnPx);
        for (int i = 0; i < series.size(); i++) {
            int xPx = leftPx + i % columns * columnPx;
            int yPx = 6 + i / columns * LEGEND_ROW_PX;
            svg.element("rect", "", "x", xPx, "y", yPx, "width", 10, "height", 10, "fill", COLOURS.get(i));
            svg.element("text", series.get(i).name(), "x", xPx + 15, "y", yPx + 9);
        }
        return Math.ceilDiv(series.size(), columns) * LEGEND_ROW_PX;
    }

    /** A dot is a stroke of almost no length with round ends, which is far smaller in the file than a circle. */
    private static void drawSeries(
            Markup svg, Series series, String colour, ToDoubleFunction<Dot> xPx, ToDoubleFunction<Dot> yPx) {
        List<String> places = series.dots().stream()
                .map(dot -> Numbers.fixed(xPx.applyAsDouble(dot), 1) + " " + Numbers.fixed(yPx.applyAsDouble(dot), 1))
                .toList();
        boolean joined = series.style() == Style.LINE && places.size() > 1;
        boolean cloud = series.style() == Style.CLOUD;
        String path = joined
                ? "M" + String.join("L", places)
                : places.stream().map(place -> "M" + place + "h.1").collect(Collectors.joining());
        int strokePx = joined ? 2 : cloud ? 3 : 6;
        double opacity = cloud ? 0.6 : 1;
        svg.open("g", "fill", colour, "stroke-width", strokePx, "stroke-linecap", "round", "stroke-opacity", opacity);
        svg.element("path", "", "d", path, "fill", "none", "stroke", colour, "pointer-events", "none");
        for (Dot dot : series.dots()) {
            if (!dot.tooltip().isEmpty()) {
                svg.shape("circle", dot.tooltip(), "cx", xPx.applyAsDouble(dot), "cy", yPx.applyAsDouble(dot), "r", 3);
            }
        }
        svg.close();
    }

    private static int widestPx(Stream<String> texts) {
        return CHARACTER_PX * texts.mapToInt(String::length).max().orElse(0);
    }
}
