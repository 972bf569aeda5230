package org.mocknccl.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ReportCommandTest {
    /** Written by a run of three ranks, of which rank 2 left out the second AllReduce. It must never be regenerated. */
    private static final Path VERSION_1 = Path.of("src/test/resources/traces/version-1");

    /** Written by the overlap case of late.c, as TimelineTest runs it. It must never be regenerated. */
    private static final Path VERSION_2 = Path.of("src/test/resources/traces/version-2");

    @TempDir
    Path directory;

    @Test
    void readsVersionOneAndNamesTheRankThatNeverCame() throws IOException {
        assertThat(report(VERSION_1, "-o", directory.resolve("report.html")))
                .contains("3 timelines: 3 ranks in 1 communicator, with 5 launches over 383 ms.")
                .contains("AllReduce #1 of 2048 B ncclFloat32 never ended on ranks 0-1; rank 2 never arrived.")
                .doesNotContain("mocknccl:");
        assertThat(page()).contains("<td>rank 2 never arrived</td>", "class=\"unfinished\" x=");
    }

    @Test
    void readsVersionTwoAndSaysWhereTheTimeWent() throws IOException {
        assertThat(report(VERSION_2, "-o", directory.resolve("report.html")))
                .startsWith(
                        "3 timelines: 3 ranks in 1 communicator, with 24 launches over 148 \u00b5s of modelled time.")
                .contains("Rank 2 on node0 kept the others waiting longest: 190 \u00b5s in all.")
                .contains(
                        "rank 0  69.4 \u00b5s        35.6 \u00b5s   8.9 \u00b5s  26.7 \u00b5s  51.6 \u00b5s     0  rank 2, 94.8");
        assertThat(cells().replace(" \u00b5s", ""))
                .contains("rank 2|139|35.6|26.7|8.9|0|0|", "rank 1: 94.8 in 8 launches")
                .contains("<title>gemm: 8.68</title>", "of which it waited 12.9 for rank 2");
    }

    @Test
    void leavesVersionOneOutOfAMixtureAndSaysSo() throws IOException {
        for (Path version : List.of(VERSION_1, VERSION_2)) {
            for (File file : version.toFile().listFiles()) {
                Files.copy(file.toPath(), directory.resolve(file.getName()));
            }
        }
        Path merged = directory.resolve("merged.json");

        assertThat(report(directory, "--merge", merged))
                .contains("vm-14465.json was left out: it has format version 1 and others here have version 2")
                .contains("with 24 launches over 148 \u00b5s");
        JsonNode trace = new ObjectMapper().readTree(merged.toFile());
        assertThat(trace.at("/otherData/version").asInt()).isEqualTo(2);
        assertThat(trace.get("traceEvents")).hasSize(3 * (4 + 3 * 8) + 8);
        assertThat(report(directory, "-o", directory.resolve("vm-14465.json"))).contains("would be overwritten");
    }

    @Test
    void mergesEveryEventUnderAPidForEachProcess() throws IOException {
        Path merged = directory.resolve("merged.json");
        report(VERSION_1, "-o", directory.resolve("report.html"), "--merge", merged);

        JsonNode trace = new ObjectMapper().readTree(merged.toFile());
        assertThat(trace.at("/otherData/version").asInt()).isEqualTo(1);
        assertThat(trace.get("traceEvents"))
                .hasSize(3 * 2 + 5)
                .extracting(event -> event.get("pid").asInt())
                .containsOnly(1, 2, 3);
    }

    @Test
    void chargesACollectivesWaitToTheLastRank() throws IOException {
        new TraceFile("a", 0, 3).allReduce(0, 0, 900).allReduce(1, 2100, 0).writeTo(directory);
        new TraceFile("a", 1, 3).allReduce(0, 300, 600).allReduce(1, 2000, 100).writeTo(directory);
        new TraceFile("a", 2, 3).allReduce(0, 900, 0).allReduce(1, 2000, 100).writeTo(directory);

        assertThat(report(directory)).contains("Rank 2 on a kept the others waiting longest: 1.5 ms in all.");
        assertThat(cells())
                .contains("rank 0|a|200 \u00b5s|12%|rank 1: 100 \u00b5s in 1 launch\nrank 2: 100 \u00b5s in 1 launch");
    }

    @Test
    void isNotMisledByTheClockOfAnotherHost() throws IOException {
        new TraceFile("ahead", 0, 2).allReduce(0, 5_000_000, 900).writeTo(directory);
        new TraceFile("late", 1, 2).allReduce(0, 900, 0).writeTo(directory);

        assertThat(report(directory)).contains("Rank 1 on late kept the others waiting longest: 900 \u00b5s");
    }

    @Test
    void chargesAnExchangeOnlyToAPartner() throws IOException {
        new TraceFile("a", 0, 4).exchange("Recv", 1, 0, 510).writeTo(directory);
        new TraceFile("a", 1, 4).exchange("Send", 0, 500, 0).writeTo(directory);
        new TraceFile("a", 2, 4).exchange("Send", 3, 505, 0).writeTo(directory);

        assertThat(report(directory)).contains("Rank 1 on a kept the others waiting longest: 500 \u00b5s");
    }

    @Test
    void givesBandwidthAsNcclTestsDoes() throws IOException {
        new TraceFile("a", 0, 4).allReduce(0, 0, 900).writeTo(directory);
        report(directory);

        assertThat(cells()).contains("AllReduce, 4 ranks on 1 node|977 KiB|1|10 \u00b5s|100|150");
        assertThat(page()).contains(">AllReduce, 4 ranks on 1 node</text>", "<title>977 KiB: 150 GB/s</title>");
    }

    @Test
    void textStaysText() throws IOException {
        String markup = "</title><script>alert(\\\"x\\\")</script>\\u001b[2J";
        new TraceFile("a", 0, 2).allReduce(0, 0, 900).note(markup).writeTo(directory);
        new TraceFile(markup, 1, 2)
                .allReduce(0, 900, 0)
                .exchange(markup, 0, 999, 0)
                .writeTo(directory);
        Files.writeString(directory.resolve("<script>.json"), "[]");

        assertThat(report(directory)).contains("</script>?[2J").doesNotContain("\u001b");
        assertThat(page())
                .doesNotContain("<script")
                .contains("&lt;script&gt;alert(&quot;x&quot;)", "&lt;script&gt;.json");
    }

    @Test
    void thePageStaysSmallAndStillShowsTheLatecomer() throws IOException {
        for (int rank = 0; rank < 140; rank++) {
            var file = new TraceFile("a", rank, 140);
            for (int number = 0; number < 210; number++) {
                file.allReduce(number, number * 100L + (rank == 139 ? 50 : 0), rank == 139 ? 0 : 50);
            }
            file.writeTo(directory);
        }
        report(directory);

        assertThat(page())
                .contains("128 of 140 ranks are drawn", "rank 139, a", "The end of the run")
                .hasSizeLessThan(2 << 20);
    }

    @Test
    void neverOverwritesATimeline() throws IOException {
        var file = new TraceFile("a", 0, 1);
        file.writeTo(directory);

        assertThat(report(directory, "-o", directory.resolve("0.json"))).contains("would be overwritten");
        assertThat(directory.resolve("0.json")).hasContent(file.text());
    }

    @Test
    void saysWhyThereIsNothingToReport() {
        assertThat(report(directory)).contains("holds no readable timeline");
        assertThat(report(directory.resolve("typo"))).contains("typo does not exist");
        assertThat(report(VERSION_1, "-o", directory.resolve("no/page"))).contains("cannot write", "no/page");
        assertThat(report(VERSION_1, "-o", "/dev/full")).contains("cannot write /dev/full (");
    }

    /** What the command printed, or threw. */
    private static String report(Object... words) {
        var said = new StringWriter();
        var _ = new CommandLine(new ReportCommand())
                .setOut(new PrintWriter(said))
                .setErr(new PrintWriter(said))
                .execute(Arrays.stream(words).map(String::valueOf).toArray(String[]::new));
        return said.toString();
    }

    private String page() throws IOException {
        return Files.readString(directory.resolve("report.html"));
    }

    private String cells() throws IOException {
        return page().replace("</td>\n<td>", "|");
    }
}
