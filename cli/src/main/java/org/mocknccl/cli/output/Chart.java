package org.mocknccl.cli.output;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One panel of an SVG figure. */
public final class Chart {
    private static final int WIDTH = 480;
    private static final int HEIGHT = 390;
    private static final int LEFT = 66;
    private static final int RIGHT = WIDTH - 24;
    private static final int TOP = 56;
    private static final int BOTTOM = HEIGHT - 50;
    private static final int LEGEND_STEP = 130;

    /** From Okabe and Ito's palette, which colour-blind readers can tell apart. */
    private static final List<String> COLOURS = List.of("#0072b2", "#d55e00", "#555555");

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

    /** Both coordinates are positive on a logarithmic scale. */
    public record Dot(double x, double y) {}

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

    /** Charts side by side, under one title. */
    public record Row(String title, Chart left, Chart right) {}

    public static void write(Path file, List<Row> rows) throws IOException {
        StringBuilder svg = new StringBuilder();
        int height = HEIGHT * rows.size();
        append(
                svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='12'>",
                2 * WIDTH,
                height);
        append(svg, "<rect width='%d' height='%d' fill='white'/>", 2 * WIDTH, height);
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            append(
                    svg,
                    "<text x='%d' y='%d' font-size='14' font-weight='bold'>%s</text>",
                    LEFT,
                    i * HEIGHT + 22,
                    escaped(row.title()));
            row.left().draw(svg, 0, i * HEIGHT);
            row.right().draw(svg, WIDTH, i * HEIGHT);
        }
        OutputFile.write(file, svg.append("</svg>\n").toString());
    }

    private void draw(StringBuilder svg, int offsetX, int offsetY) {
        List<Dot> all = series.stream().flatMap(each -> each.dots().stream()).toList();
        Axis x = Axis.of(xScale, all.stream().mapToDouble(Dot::x).summaryStatistics());
        Axis y = Axis.of(yScale, all.stream().mapToDouble(Dot::y).summaryStatistics());
        append(svg, "<g transform='translate(%d %d)'>", offsetX, offsetY);
        for (double tick : x.ticks()) {
            append(svg, "<path d='M%.1f %dV%d' stroke='#dddddd'/>", across(x, tick), TOP, BOTTOM);
            append(
                    svg,
                    "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                    across(x, tick),
                    BOTTOM + 17,
                    x.label().apply(tick));
        }
        for (double tick : y.ticks()) {
            append(svg, "<path d='M%d %.1fH%d' stroke='#dddddd'/>", LEFT, up(y, tick), RIGHT);
            append(
                    svg,
                    "<text x='%d' y='%.1f' text-anchor='end'>%s</text>",
                    LEFT - 6,
                    up(y, tick) + 4,
                    y.label().apply(tick));
        }
        append(
                svg,
                "<text x='%d' y='%d' text-anchor='middle'>%s</text>",
                (LEFT + RIGHT) / 2,
                BOTTOM + 37,
                escaped(xTitle));
        append(
                svg,
                "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>%s</text>",
                (TOP + BOTTOM) / 2,
                escaped(yTitle));
        for (int i = 0; i < series.size(); i++) {
            String colour = COLOURS.get(i);
            append(
                    svg,
                    "<rect x='%d' y='%d' width='10' height='10' fill='%s'/>",
                    LEFT + i * LEGEND_STEP,
                    TOP - 20,
                    colour);
            append(
                    svg,
                    "<text x='%d' y='%d'>%s</text>",
                    LEFT + i * LEGEND_STEP + 15,
                    TOP - 11,
                    escaped(series.get(i).name()));
            drawSeries(svg, series.get(i), colour, x, y);
        }
        append(svg, "</g>");
    }

    /** A dot is a stroke of almost no length with round ends, which is far smaller in the file than a circle. */
    private static void drawSeries(StringBuilder svg, Series series, String colour, Axis x, Axis y) {
        List<String> places = series.dots().stream()
                .map(dot -> Numbers.fixed(across(x, dot.x()), 1) + " " + Numbers.fixed(up(y, dot.y()), 1))
                .toList();
        boolean joined = series.style() == Style.LINE && places.size() > 1;
        String path = joined
                ? "M" + String.join("L", places)
                : places.stream().map(place -> "M" + place + "h.1").collect(Collectors.joining());
        boolean cloud = series.style() == Style.CLOUD;
        append(
                svg,
                "<path d='%s' fill='none' stroke='%s' stroke-width='%d' stroke-opacity='%s' stroke-linecap='round'/>",
                path,
                colour,
                joined ? 2 : cloud ? 3 : 6,
                cloud ? "0.6" : "1");
    }

    private static double across(Axis axis, double value) {
        return LEFT + axis.position(value) * (RIGHT - LEFT);
    }

    private static double up(Axis axis, double value) {
        return BOTTOM - axis.position(value) * (BOTTOM - TOP);
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("\\p{Cntrl}", " ");
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    private static void append(StringBuilder svg, String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
