package org.mocknccl.cli.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows under named columns. Cells are numbers or our own plain words, so none needs escaping. */
public final class Table {
    /** For people, for spreadsheets and for programs. */
    public enum Format {
        TABLE,
        CSV,
        JSON
    }

    private final List<String> columns;
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... columns) {
        this.columns = List.of(columns);
    }

    public void add(String... cells) {
        rows.add(List.of(cells));
    }

    public void print(Format format, PrintWriter out) {
        switch (format) {
            case TABLE -> printAligned(out);
            case CSV -> {
                out.println(String.join(",", columns));
                rows.forEach(row -> out.println(String.join(",", row)));
            }
            case JSON -> out.println(rows.stream().map(this::json).collect(Collectors.joining(",\n", "[\n", "\n]")));
        }
    }

    private void printAligned(PrintWriter out) {
        int[] widths = columns.stream().mapToInt(String::length).toArray();
        rows.forEach(row -> IntStream.range(0, widths.length)
                .forEach(i -> widths[i] = Math.max(widths[i], row.get(i).length())));
        List<List<String>> lines = new ArrayList<>(rows);
        lines.addFirst(columns);
        lines.forEach(line ->
                out.println(join("  ", i -> " ".repeat(widths[i] - line.get(i).length()) + line.get(i))));
    }

    private String json(List<String> row) {
        return "  {"
                + join(
                        ", ",
                        i -> '"' + columns.get(i) + "\": "
                                + (row.get(i).matches("-?[0-9.]+") ? row.get(i) : '"' + row.get(i) + '"'))
                + "}";
    }

    private String join(String separator, IntFunction<String> cell) {
        return IntStream.range(0, columns.size()).mapToObj(cell).collect(Collectors.joining(separator));
    }
}
