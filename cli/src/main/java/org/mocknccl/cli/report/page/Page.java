package org.mocknccl.cli.report.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.mocknccl.cli.chart.Chart;
import org.mocknccl.cli.chart.Markup;
import org.mocknccl.cli.report.analysis.Curve;
import org.mocknccl.cli.report.analysis.Findings;
import org.mocknccl.cli.report.analysis.Latecomer;
import org.mocknccl.cli.report.analysis.Unfinished;
import org.mocknccl.cli.report.read.Gpu;
import org.mocknccl.cli.report.read.Job;
import org.mocknccl.cli.report.read.Note;
import org.mocknccl.cli.report.read.Rank;
import org.mocknccl.cli.report.read.TracedLaunch;

/** The report as one HTML page, which has no script and loads nothing. */
public final class Page {
    private static final int MOST_LANES = 128;
    private static final int MOST_ROWS = 100;
    private static final int MOST_LATECOMERS = 8;
    private static final int MOST_WAITERS = 8;
    private static final int CLOSE_UP_LAUNCHES = 20;

    /** With more launches in a lane, the last ones are too narrow to make out. */
    private static final int CROWDED_LAUNCHES = 200;

    private final Markup html = new Markup();
    private final Findings findings;
    private final Names names;

    private Page(Findings findings) {
        this.findings = findings;
        names = new Names(findings.run());
    }

    public static String of(Findings findings) throws IOException {
        return new Page(findings).render();
    }

    private String render() throws IOException {
        html.open("html", "lang", "en").open("head").empty("meta", "charset", "utf-8");
        html.empty(
                "meta",
                "http-equiv",
                "Content-Security-Policy",
                "content",
                "default-src 'none'; style-src 'unsafe-inline'");
        html.empty("meta", "name", "viewport", "content", "width=device-width, initial-scale=1");
        try (InputStream style = Page.class.getResourceAsStream("report.css")) {
            html.element("title", "mocknccl report").element("style", new String(style.readAllBytes(), UTF_8));
        }
        html.close().open("body").element("h1", "mocknccl report");
        ReportText.summary(findings).forEach(sentence -> html.element("p", sentence));
        problems();
        mistakes();
        unfinished();
        breakdown();
        timeline();
        latecomers();
        bandwidth();
        notes();
        return "<!DOCTYPE html>\n" + html.close().close();
    }

    private void problems() {
        List<String> problems = findings.run().problems();
        if (!problems.isEmpty()) {
            html.element("h2", "What is missing");
            table(List.of(), problems, MOST_ROWS, List::of);
        }
    }

    private void mistakes() {
        if (!findings.run().findings().isEmpty()) {
            html.element("h2", "What the checker found");
            table(
                    List.of("At", "Process", "Finding"),
                    findings.run().findings(),
                    MOST_ROWS,
                    row -> List.of(
                            sinceStart(row.note().atNs()),
                            row.file(),
                            row.note().text()));
        }
    }

    private void unfinished() {
        if (findings.unfinished().isEmpty()) {
            return;
        }
        html.element("h2", "Operations that did not finish");
        table(
                List.of("Began at", "In real time", "Calls", "Outcome", "On", "Missing"),
                findings.unfinished(),
                MOST_ROWS,
                row -> List.of(
                        sinceStart(row.first().beginNs()),
                        ReportText.date(row.first().realBeginNs()),
                        row.first().calls(),
                        outcome(row.first()),
                        names.prefix(row.comm().ranks().firstEntry().getValue()) + ReportText.ranks(row.present()),
                        ReportText.missing(row)));
    }

    private static String outcome(TracedLaunch launch) {
        return ReportText.state(launch.state())
                + (launch.state() == TracedLaunch.State.NEVER_ENDED
                        ? ""
                        : " after a real " + ReportText.time((double) launch.realDurationNs()));
    }

    private void breakdown() {
        if (!findings.breakdowns().isEmpty()) {
            html.element("h2", "Where the time went");
            table(BreakdownTable.HEADINGS, BreakdownTable.rows(findings, names), MOST_LANES, row -> row);
            aside(
                    "Exposed is the communication that no compute overlaps. Waiting counts only while the GPU has no other"
                            + " work. Compute, exposed, waiting and idle add up to the whole time.");
        }
    }

    private void timeline() {
        List<Gpu> all = findings.run().gpus();
        List<Gpu> lanes = choose(all);
        boolean modelled = findings.run().isOnModelledTime();
        html.element("h2", "Ranks against time").open("p", "class", "legend");
        if (modelled) {
            html.element("span", "compute", "class", "compute");
        }
        html.element("span", "communication", "class", "communication")
                .element("span", "waiting for peers", "class", "waiting");
        html.element("span", "did not finish", "class", "unfinished").element("span", "note", "class", "note");
        html.text(
                        modelled
                                ? " Modelled time."
                                : " Format version 1: real time, with the simulator's own work and no compute.")
                .close();
        long completeFromNs = findings.run().jobs().stream()
                .mapToLong(Job::completeFromNs)
                .min()
                .orElse(0);
        long fromNs = Math.clamp(completeFromNs, findings.firstNs(), findings.lastNs());
        if (fromNs > findings.firstNs()) {
            aside("From " + sinceStart(fromNs) + " on:");
        }
        new TimelineChart(html, names, lanes, fromNs, findings.lastNs()).draw();
        if (lanes.size() < all.size()) {
            aside(lanes.size() + " of " + all.size() + " ranks are drawn, among them the stuck and the latest.");
        }
        lanes.stream()
                .map(gpu -> gpu.launches().map(TracedLaunch::beginNs).sorted().toList())
                .filter(beginsNs -> beginsNs.size() > CROWDED_LAUNCHES)
                .map(beginsNs -> beginsNs.get(beginsNs.size() - CLOSE_UP_LAUNCHES))
                .max(Long::compare)
                .ifPresent(beginNs -> {
                    aside("The end of the run, from " + sinceStart(beginNs) + " on:");
                    new TimelineChart(html, names, lanes, beginNs, findings.lastNs()).draw();
                });
    }

    /** Of too many, it prefers those that the other sections name, and then the busiest. */
    private List<Gpu> choose(List<Gpu> all) {
        Set<Gpu> chosen = new HashSet<>();
        findings.latecomers().stream()
                .limit(MOST_LATECOMERS)
                .map(Latecomer::gpu)
                .forEach(chosen::add);
        if (!findings.unfinished().isEmpty()) {
            Unfinished first = findings.unfinished().getFirst();
            List<Rank.Identity> absent = first.absent().stream()
                    .limit(MOST_LATECOMERS)
                    .mapToObj(rank ->
                            requireNonNull(first.comm().ranks().get(rank)).identity())
                    .toList();
            all.stream()
                    .filter(gpu -> gpu.ranks().stream().map(Rank::identity).anyMatch(absent::contains))
                    .limit(MOST_LATECOMERS)
                    .forEach(chosen::add);
        }
        record Candidate(Gpu gpu, boolean allDone, long launches) {}
        all.stream()
                .filter(gpu -> !chosen.contains(gpu))
                .map(gpu -> new Candidate(
                        gpu,
                        gpu.launches().allMatch(TracedLaunch::isDone),
                        gpu.launches().count()))
                .sorted(comparing(Candidate::allDone).thenComparingLong(candidate -> -candidate.launches()))
                .limit(MOST_LANES - chosen.size())
                .toList()
                .forEach(candidate -> chosen.add(candidate.gpu()));
        return all.stream().filter(chosen::contains).sorted(names.order()).toList();
    }

    private void latecomers() {
        html.element("h2", "Who waited for whom");
        if (findings.latecomers().isEmpty()) {
            aside("No finished launch waited for a rank that has a timeline here.");
            return;
        }
        double totalNs = findings.latecomers().stream()
                .mapToDouble(Latecomer::othersWaitedNs)
                .sum();
        table(
                List.of("Late rank", "Node", "The others waited", "Share of all waiting", "Who waited"),
                findings.latecomers(),
                MOST_LANES,
                row -> List.of(
                        names.of(row.gpu()),
                        names.node(row.gpu()),
                        ReportText.time(row.othersWaitedNs()),
                        Math.round(100 * row.othersWaitedNs() / totalNs) + "%",
                        waiters(row)));
        aside("A wait counts in full here, even if its GPU had other work meanwhile.");
    }

    private String waiters(Latecomer latecomer) {
        int more = latecomer.waits().size() - MOST_WAITERS;
        return latecomer.waits().stream()
                .limit(MOST_WAITERS)
                .map(wait -> names.of(wait.waiter()) + ": " + ReportText.time(wait.totalNs()) + " in "
                        + ReportText.launches(wait.launches()))
                .collect(Collectors.joining("\n", "", more > 0 ? "\nand " + more + " more" : ""));
    }

    private void bandwidth() {
        List<Curve> curves = findings.curves();
        html.element("h2", "Bandwidth by size");
        if (curves.isEmpty()) {
            aside("No finished launch moved any data.");
            return;
        }
        aside("Bus bandwidth in modelled time, which leaves out waiting.");
        BandwidthChart.draw(html, curves.subList(0, Math.min(curves.size(), Chart.MOST_SERIES)));
        if (curves.size() > Chart.MOST_SERIES) {
            aside("Of " + curves.size() + " kinds of launch, those that moved the most are drawn.");
        }
        List<List<String>> rows = curves.stream().flatMap(Page::figures).toList();
        html.open("details").element("summary", "Figures");
        List<String> headings =
                List.of("Launch", "Mean size", "Count, over all ranks", "Time", "algbw (GB/s)", "busbw (GB/s)");
        table(headings, rows, 5 * MOST_ROWS, row -> row);
        html.close();
    }

    private static Stream<List<String>> figures(Curve curve) {
        return curve.points().stream()
                .map(point -> List.of(
                        BandwidthChart.label(curve),
                        ReportText.bytes(point.bytes()),
                        String.valueOf(point.launches()),
                        ReportText.time(point.timeNs()),
                        ReportText.number(point.algbwGbs()),
                        ReportText.number(curve.busbwGbs(point))));
    }

    private void notes() {
        record Row(Rank rank, Note note) {}
        List<Row> rows = findings.run().ranks().stream()
                .flatMap(rank -> rank.notes().stream().map(note -> new Row(rank, note)))
                .sorted(comparingLong(row -> -row.note().realNs()))
                .toList();
        if (!rows.isEmpty()) {
            html.element("h2", "Notes, newest first");
            table(
                    List.of("At", "In real time", "Rank", "Note"),
                    rows,
                    MOST_ROWS,
                    row -> List.of(
                            sinceStart(row.note().atNs()),
                            ReportText.date(row.note().realNs()),
                            names.of(row.rank()),
                            row.note().text()));
        }
    }

    private <T> void table(List<String> headings, List<T> rows, int mostRows, Function<T, List<String>> cells) {
        html.open("table");
        row("th", headings);
        rows.stream().limit(mostRows).forEach(row -> row("td", cells.apply(row)));
        html.close();
        if (rows.size() > mostRows) {
            aside("And " + (rows.size() - mostRows) + " more.");
        }
    }

    private void row(String cellTag, List<String> cells) {
        html.open("tr");
        cells.forEach(cell -> html.element(cellTag, cell));
        html.close();
    }

    private void aside(String text) {
        html.element("p", text, "class", "aside");
    }

    private String sinceStart(long timeNs) {
        return ReportText.time((double) (timeNs - findings.firstNs()));
    }
}
