package org.mocknccl.cli.log;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.mocknccl.cli.fit.Sweep.Point;

/** What a log says about one run of one benchmark. Only {@link LogReader} changes it. */
public final class LoggedRun {
    private final String file;
    private final List<Row> rows = new ArrayList<>();
    private final Map<Integer, String> hostOfRank = new TreeMap<>();
    private Optional<Benchmark> named = Optional.empty();
    private String gpuName = "";
    private int statedRanks;
    private int firstLine;
    private boolean endsWithWrongValues;
    private OptionalInt errorLine = OptionalInt.empty();

    LoggedRun(String file) {
        this.file = file;
    }

    /** The file, and the line of the first row. */
    public String place() {
        return file + ", line " + firstLine;
    }

    public List<Point> points() {
        return rows.stream().map(Row::point).toList();
    }

    /** 0 if the log does not say. */
    public int ranks() {
        return Math.max(statedRanks, hostOfRank.size());
    }

    /** 0 if the log does not list them. */
    public int hosts() {
        return (int) hostOfRank.values().stream().distinct().count();
    }

    /** Empty if the log does not say. */
    public String gpuName() {
        return gpuName;
    }

    public boolean hasWrongValues() {
        return endsWithWrongValues || rows.stream().anyMatch(Row::wrong);
    }

    /** Where the program gave up: in this run, or in one next to it that printed no row. */
    public OptionalInt errorLine() {
        return errorLine;
    }

    /** The benchmark that the log names, or else the only one that its columns, and then its file name, leave. */
    public Optional<Benchmark> benchmark(int ranks) {
        if (named.isPresent()) {
            return named;
        }
        List<Benchmark> possible = Stream.of(Benchmark.values())
                .filter(benchmark -> fits(benchmark, ranks) && hasColumnsOf(benchmark))
                .toList();
        if (possible.size() == 1) {
            return Optional.of(possible.getFirst());
        }
        String letters = Benchmark.letters(file.substring(file.lastIndexOf('/') + 1));
        return possible.stream()
                .filter(benchmark -> letters.contains(Benchmark.letters(benchmark.name())))
                .max(Comparator.comparingInt(benchmark -> benchmark.name().length()));
    }

    /** Whether busbw over algbw is what this benchmark gives on so many ranks, as far as the printed digits tell. */
    public boolean fits(Benchmark benchmark, int ranks) {
        Row fastest =
                rows.stream().max(Comparator.comparingDouble(Row::algbwGbs)).orElseThrow();
        double expected = benchmark.collective().busFactor(ranks);
        boolean oldColumns = fastest.algbwGbs() == fastest.busbwGbs()
                && fastest.algbwGbs() < 0.97 * fastest.point().gbs();
        double algbw = oldColumns ? fastest.point().gbs() : fastest.algbwGbs();
        return Math.abs(expected * algbw - fastest.busbwGbs()) <= 0.02 + 0.005 * fastest.busbwGbs();
    }

    private boolean hasColumnsOf(Benchmark benchmark) {
        Row row = rows.getFirst();
        boolean outOfPlaceOnly = benchmark == Benchmark.ALLTOALL || benchmark == Benchmark.SENDRECV;
        boolean checked = rows.stream().anyMatch(Row::checked);
        return benchmark.collective().hasRoot() == row.hasRoot()
                // Some releases print a reduction for benchmarks that have none.
                && (benchmark.collective().reduces() == row.reduces() || outOfPlaceOnly)
                && (!checked || outOfPlaceOnly == row.checkedOnlyOutOfPlace());
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    void addRow(int line, Row row) {
        firstLine = rows.isEmpty() ? line : firstLine;
        rows.add(row);
    }

    void setWrongValues() {
        endsWithWrongValues = true;
    }

    void setErrorLine(int line) {
        errorLine = OptionalInt.of(errorLine.orElse(line));
    }

    /** Drops the ranks of an earlier attempt that printed no row. */
    void forgetDevices() {
        hostOfRank.clear();
        gpuName = "";
    }

    void setRanks(int ranks) {
        statedRanks = ranks;
    }

    void setHost(int rank, String host) {
        hostOfRank.put(rank, host);
    }

    void setGpuName(String gpu) {
        gpuName = gpuName.isEmpty() ? gpu : gpuName;
    }

    void setBenchmark(Benchmark benchmark) {
        named = Optional.of(benchmark);
    }
}
