package org.mocknccl.cli.chart;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.mocknccl.cli.output.OutputFile;

/** An SVG file of charts. */
public final class Plot {
    private static final int CHART_WIDTH_PX = 480;
    private static final int TITLE_HEIGHT_PX = 30;
    private static final int ROW_HEIGHT_PX = 390;

    /** Charts side by side, under one title. */
    public record Row(String title, Chart left, Chart right) {}

    private Plot() {}

    public static void write(Path file, List<Row> rows) throws IOException {
        int widthPx = 2 * CHART_WIDTH_PX;
        int heightPx = ROW_HEIGHT_PX * rows.size();
        var svg = new Markup();
        String box = "0 0 " + widthPx + " " + heightPx;
        svg.open("svg", "xmlns", "http://www.w3.org/2000/svg", "width", widthPx, "height", heightPx, "viewBox", box);
        svg.element("rect", "", "width", widthPx, "height", heightPx, "fill", "white");
        svg.open("g", "font-family", "sans-serif", "font-size", 12);
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            int topPx = i * ROW_HEIGHT_PX;
            svg.element(
                    "text",
                    row.title(),
                    "x",
                    Chart.LEAST_LEFT_PX,
                    "y",
                    topPx + 22,
                    "font-size",
                    14,
                    "font-weight",
                    "bold");
            draw(svg, row.left(), 0, topPx + TITLE_HEIGHT_PX);
            draw(svg, row.right(), CHART_WIDTH_PX, topPx + TITLE_HEIGHT_PX);
        }
        OutputFile.write(file, svg.close().close().toString());
    }

    private static void draw(Markup svg, Chart chart, int leftPx, int topPx) {
        svg.open("g", "transform", "translate(" + leftPx + " " + topPx + ")");
        chart.draw(svg, CHART_WIDTH_PX, ROW_HEIGHT_PX - TITLE_HEIGHT_PX);
        svg.close();
    }
}
