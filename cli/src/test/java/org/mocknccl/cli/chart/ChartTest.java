package org.mocknccl.cli.chart;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.cli.chart.Chart.Dot;
import org.mocknccl.cli.chart.Chart.Scale;
import org.mocknccl.cli.chart.Chart.Style;

class ChartTest {
    private static final List<Dot> CORNERS = List.of(new Dot(0, 0), new Dot(5, 5));

    private final Chart chart = new Chart("x", Scale.LINEAR, "y", Scale.LINEAR);

    @Test
    void joinsOnlyALineOfSeveralDots() {
        chart.add("a", Style.LINE, CORNERS).add("b", Style.DOTS, CORNERS).add("c", Style.LINE, CORNERS.subList(0, 1));

        assertThat(drawn())
                .contains("\"M66.0 250.0L376.0 26.0\"", "\"M66.0 250.0h.1M376.0 26.0h.1\"", "\"M66.0 250.0h.1\"");
    }

    @Test
    void aLongLegendWrapsAndPushesTheGridDown() {
        chart.add("a".repeat(30), Style.LINE, CORNERS).add("b", Style.LINE, CORNERS);

        assertThat(drawn()).contains("<text x=\"81\" y=\"33\">b<", "L376.0 44.0");
    }

    @Test
    void textStaysTextInAPlot(@TempDir Path directory) throws Exception {
        String text = "</text><a b=\"&\">\u001b\uffff";
        Chart named = new Chart(text + 1, Scale.LOG, text + 2, Scale.LOG)
                .add(text + 3, Style.LINE, List.of(new Dot(1, 1, text + 4)));
        Path file = directory.resolve("plot.svg");
        Plot.write(file, List.of(new Plot.Row(text + 5, named, named)));

        var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
        for (int place = 1; place <= 5; place++) {
            assertThat(document.getDocumentElement().getTextContent()).contains("</text><a b=\"&\">??" + place);
        }
    }

    private String drawn() {
        var svg = new Markup();
        chart.draw(svg, 400, 300);
        return svg.toString();
    }
}
