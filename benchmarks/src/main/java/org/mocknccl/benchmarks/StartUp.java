package org.mocknccl.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What it costs to start a job, and to be preloaded into a process that never calls us. */
final class StartUp implements Benchmark {
    private static final int ROUNDS = 11;

    /** As a scheduler starts them: each with its own variables, and nothing of ours in between. */
    private static final String TWO_RANKS =
            "RANK=0 LOCAL_RANK=0 \"$0\" 8 1 0 0 & RANK=1 LOCAL_RANK=1 \"$0\" 8 1 0 0 && wait $!";

    @Override
    public String name() {
        return "start";
    }

    @Override
    public List<Row> run(Workbench bench) throws IOException, InterruptedException {
        Path rank = bench.buildNcclRank();
        Path jdk = Path.of(System.getProperty("java.home"), "bin");
        Path source = Files.writeString(
                bench.directory().resolve("Empty.java"), "class Empty { public static void main(String[] a) {} }");
        var _ = bench.run(jdk.resolve("javac"), source);
        Row.Side emptyJava = () -> bench.run(jdk.resolve("java"), "-cp", bench.directory(), "Empty")
                .timeMs();
        Row.Side direct = () -> bench.run("WORLD_SIZE=2", Workbench.newRendezvous(), "sh", "-c", TWO_RANKS, rank)
                .timeMs();
        Row.Side launched = () -> bench.mocknccl("-n 2", rank, 8, 1, 0, 0).timeMs();

        Row.Side smi = () -> bench.run(Workbench.DIST.resolve("lib/mocknccl/smi/nvidia-smi"), "-L")
                .timeMs();
        Row.Side extra = () -> bench.repeat(100, Workbench.PRELOAD, "true").timeMs()
                - bench.repeat(100, "true").timeMs();
        return List.of(
                Row.alternating("Two ranks, from start to exit", "ms", ROUNDS, direct, emptyJava, 10),
                Row.alternating("The same through `mocknccl run -n 2`", "ms", ROUNDS, launched, emptyJava, 10),
                Row.alternating("`nvidia-smi -L`", "ms", ROUNDS, smi, () -> 300, 1),
                Row.alternating("Time that the preload adds to `true`", "ms", ROUNDS, extra, () -> 1, 1),
                new Row(
                        "Threads of a preloaded `ls`",
                        "",
                        threads(bench, Workbench.PRELOAD),
                        threads(bench, "LD_PRELOAD="),
                        1));
    }

    private static long threads(Workbench bench, String preload) throws IOException, InterruptedException {
        return bench.run(preload, "ls", "/proc/self/task").stdout().lines().count();
    }
}
