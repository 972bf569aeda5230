package org.mocknccl.e2e.harness;

import java.util.List;

/** The rows of a table in nccl-tests' layout. */
public final class PerfTable {
    public record Row(
            long bytes, double outOfPlaceUs, double busbwGbs, String wrong, double inPlaceUs, String inPlaceWrong) {}

    private PerfTable() {}

    public static List<Row> rows(String stdout) {
        return stdout.lines()
                .map(line -> List.of(line.strip().split("\\s+", -1)))
                .filter(words -> words.size() == 13 && words.getFirst().matches("\\d+"))
                .map(words -> new Row(
                        Long.parseLong(words.get(0)),
                        Double.parseDouble(words.get(5)),
                        Double.parseDouble(words.get(7)),
                        words.get(8),
                        Double.parseDouble(words.get(9)),
                        words.get(12)))
                .toList();
    }
}
