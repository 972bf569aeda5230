package org.mocknccl.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mocknccl.cli.report.read.Run;

class JobSummaryTest {
    @TempDir
    Path directory;

    @Test
    void sumsUpTheJobAsTextAndAsJson() throws IOException {
        Path json = directory.resolve("summary.json");
        var summary = new JobSummary(directory.toString(), json);
        writeRank(directory, 0, 1L << 30);
        writeRank(directory, 256, 3L << 30);

        assertThat(print(summary).replace(" \u00b5s", "").replaceAll(" +", " ").lines())
                .containsExactly(
                        "2 timelines: 2 ranks in 1 communicator, with 2 launches over 100 of modelled time.",
                        "Timed but not computed: communication 2, gemm 4.",
                        "The program was given placeholders at train.py:7?[2J.",
                        "GPU memory peaked at 3 GiB, on rank 256.",
                        "Rank Compute Communication Overlap Exposed Waiting Idle Waited most for",
                        "rank 0 70 40 10 30 0 0",
                        "rank 256 70 40 10 30 0 0",
                        "",
                        "Costliest collectives Count Time Mean size",
                        "AllGather, 512 ranks 2 80 1 MiB",
                        "",
                        "Costliest compute Count Time",
                        "aten::mm 4 100",
                        "aten::add 2 40");
        JsonNode read = new ObjectMapper().readTree(json.toFile());
        assertThat(read.at("/time_ns").asLong()).isEqualTo(100_000);
        assertThat(read.at("/gpus/0").toString()).isEqualTo("""
                {"name":"rank 0","peak_memory_bytes":1073741824,"compute_ns":70000,"communication_ns":40000,\
                "exposed_ns":30000,"waiting_ns":0,"idle_ns":0}""");
        assertThat(read.at("/collectives").toString()).isEqualTo("""
                [{"name":"AllGather","count":2,"time_ns":80000,"ranks":512,"bytes":2097152}]""");
        assertThat(read.at("/compute/0/name").asText()).isEqualTo("aten::mm");
        assertThat(read.at("/skipped").toString()).isEqualTo("{\"communication\":2,\"gemm\":4}");
        assertThat(read.at("/placeholders_at")).hasSize(1);
        assertThat(Run.read(directory).problems()).isEmpty();
    }

    @Test
    void leavesOutEarlierJobsOfTheDirectoryAndKeepsThem() throws IOException {
        writeRank(directory, 0, 3L << 30);
        try (var summary = new JobSummary(directory.toString(), null)) {
            assertThat(print(summary)).contains("gave no GPU any work");
            writeRank(directory, 1, 1L << 30);
            assertThat(print(summary)).contains("1 timeline:", "peaked at 1 GiB");
        }
        assertThat(directory.toFile().list()).hasSize(2);
    }

    @Test
    void removesTimelinesThatNobodyAskedFor() throws IOException {
        var summary = new JobSummary("", null);
        writeRank(summary.directory(), 0, 1);
        summary.close();
        assertThat(summary.directory()).doesNotExist();
    }

    @Test
    void refusesBadPathsBeforeTheJobStarts() {
        assertThatThrownBy(() -> new JobSummary("", directory.resolve("no/summary.json")))
                .hasMessageContainingAll("cannot write", "no/summary.json");
        assertThatThrownBy(() -> new JobSummary("/dev/null/traces", null)).hasMessageContaining("/dev/null/traces");
    }

    private static String print(JobSummary summary) throws IOException {
        var text = new StringWriter();
        summary.print(new PrintWriter(text));
        return text.toString();
    }

    private static void writeRank(Path directory, int rank, long peakBytes) throws IOException {
        Files.writeString(directory.resolve(rank + ".json"), """
                {"otherData":{"format":"mocknccl-trace","version":2,"host":"a","start_us":0,"dropped_events":0},
                "traceEvents":[
                {"name":"thread_name","ph":"M","tid":1,"args":{"comm":"ab","rank":%s,"ranks":512,"node":"a","device":0}},
                {"name":"thread_name","ph":"M","tid":2,"args":{"stream":1,"device":0}},
                {"ph":"C","device":0,"args":{"bytes":%s}},
                {"ph":"C","device":0,"args":{"bytes":0}},
                {"name":"aten::add","cat":"kernel","ph":"X","tid":2,"ts":0,"dur":20},
                {"name":"aten::mm","cat":"gemm","ph":"X","tid":2,"ts":20,"dur":25},
                {"name":"aten::mm","cat":"gemm","ph":"X","tid":2,"ts":45,"dur":25},
                {"name":"AllGather","ph":"X","tid":1,"ts":60,"dur":40,"args":{"bytes":1048576,"waited_ns":0,
                 "modelled_ns":40000,"outcome":"done","calls":[]}},
                {"cat":"skipped","ph":"i","args":{"gemm":2,"communication":1,"places":[{"text":"train.py:7\\u001b[2J"}]}}
                ]}""".formatted(rank, peakBytes));
    }
}
