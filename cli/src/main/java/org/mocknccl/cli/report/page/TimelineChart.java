package org.mocknccl.cli.report.page;

import static java.util.Comparator.comparingLong;

import java.util.List;
import org.mocknccl.cli.chart.Axis;
import org.mocknccl.cli.chart.Markup;
import org.mocknccl.cli.report.analysis.Activity;
import org.mocknccl.cli.report.analysis.Intervals;
import org.mocknccl.cli.report.read.Gpu;
import org.mocknccl.cli.report.read.Note;
import org.mocknccl.cli.report.read.Rank;
import org.mocknccl.cli.report.read.TracedLaunch;
import org.mocknccl.cli.report.read.TracedWork;

/**
 * GPUs against time. A lane has a strip for compute above one for launches. It is drawn by columns of pixels, so its size
 * does not grow with the run.
 */
final class TimelineChart {
    private static final int LABEL_WIDTH = 200;
    private static final int COLUMNS = 760;
    private static final int MARGIN = 40;
    private static final int AXIS_HEIGHT = 22;
    private static final int STRIP_HEIGHT = 12;
    private static final int LANE_GAP = 8;
    private static final int LONGEST_LABEL = 30;
    private static final int MOST_TOOLTIPS = 4000;
    private static final int MOST_MARKS_IN_LANE = 32;

    private final Markup html;
    private final Names names;
    private final List<Gpu> gpus;
    private final long fromNs;
    private final double spanNs;
    private final int computeHeight;

    TimelineChart(Markup html, Names names, List<Gpu> gpus, long fromNs, long toNs) {
        this.html = html;
        this.names = names;
        this.gpus = gpus;
        this.fromNs = fromNs;
        // A little more, so that a launch which began last and never ended has room to show.
        spanNs = Math.max(10_000, (double) (toNs - fromNs) * 1.03);
        computeHeight = gpus.stream().allMatch(gpu -> gpu.compute().isEmpty()) ? 0 : STRIP_HEIGHT;
    }

    void draw() {
        int pitch = computeHeight + STRIP_HEIGHT + LANE_GAP;
        int height = AXIS_HEIGHT + gpus.size() * pitch;
        String box = "0 0 " + (LABEL_WIDTH + COLUMNS + MARGIN) + " " + height;
        html.open("svg", "viewBox", box, "role", "img", "aria-label", "Ranks against time");
        var area = new Axis.Area(LABEL_WIDTH, 16, LABEL_WIDTH + COLUMNS, height);
        Axis.upTo(spanNs, 10, ReportText::time).drawAcross(html, area, 12);
        for (int i = 0; i < gpus.size(); i++) {
            drawLane(gpus.get(i), AXIS_HEIGHT + i * pitch);
        }
        html.close();
    }

    private void drawLane(Gpu gpu, int top) {
        String label = names.of(gpu) + (gpu.ranks().isEmpty() ? "" : ", " + names.node(gpu));
        html.open("text", "x", 0, "y", top + computeHeight / 2 + STRIP_HEIGHT - 2)
                .text(ReportText.clip(label, LONGEST_LABEL))
                .element("title", label + ": device " + gpu.device() + " of " + gpu.file())
                .close();
        Activity activity = Activity.of(gpu);
        drawCompute(gpu, activity, top);
        drawLaunches(gpu, activity, top + computeHeight);
        for (Note note : last(gpu.notes().sorted(comparingLong(Note::atNs)).toList())) {
            if (note.atNs() >= fromNs) {
                String triangle = "M" + (LABEL_WIDTH + Math.round(column(note.atNs()))) + " " + (top + 6) + "l-5-9h10z";
                html.shape("path", ReportText.clip(note.text(), 200), "class", "note", "d", triangle);
            }
        }
    }

    private void drawCompute(Gpu gpu, Activity activity, int top) {
        drawWhereLarger("compute", shares(activity.compute()), new double[COLUMNS], top);
        List<TracedWork> shown =
                gpu.compute().stream().filter(work -> work.endNs() >= fromNs).toList();
        if (hasRoomForTooltips(shown)) {
            for (TracedWork work : shown) {
                String tooltip = work.name() + ": " + ReportText.time((double) (work.endNs() - work.beginNs()));
                drawBox("hover", tooltip, work.beginNs(), column(work.endNs()), top);
            }
        }
    }

    /** Each column takes the colour of what filled more of it. */
    private void drawLaunches(Gpu gpu, Activity activity, int top) {
        double[] communication = shares(activity.communication());
        double[] waiting = shares(activity.waiting().union(activity.communication()));
        for (int column = 0; column < COLUMNS; column++) {
            waiting[column] -= communication[column];
        }
        drawWhereLarger("waiting", waiting, communication, top);
        drawWhereLarger("communication", communication, waiting, top);

        record OnRank(Rank rank, TracedLaunch launch) {}
        List<OnRank> all = gpu.ranks().stream()
                .flatMap(rank -> rank.launches().stream().map(launch -> new OnRank(rank, launch)))
                .filter(on -> on.launch.endNs() >= fromNs || on.launch.state() == TracedLaunch.State.NEVER_ENDED)
                .sorted(comparingLong(on -> on.launch.beginNs()))
                .toList();
        List<OnRank> done = all.stream().filter(on -> on.launch.isDone()).toList();
        if (hasRoomForTooltips(done)) {
            done.forEach(on -> drawLaunch(on.rank, on.launch, top));
        }
        last(all.stream().filter(on -> !on.launch.isDone()).toList())
                .forEach(on -> drawLaunch(on.rank, on.launch, top));
    }

    private void drawLaunch(Rank rank, TracedLaunch launch, int top) {
        double right = launch.state() == TracedLaunch.State.NEVER_ENDED ? COLUMNS : column(launch.endNs());
        if (launch.isDone()) {
            String tooltip = names.of(rank) + ": " + launch.name() + " of " + ReportText.bytes((double) launch.bytes())
                    + " took " + ReportText.time((double) launch.durationNs()) + ", of which it waited "
                    + ReportText.time((double) launch.waitedNs())
                    + (launch.waitedFor() < 0 ? "" : " for " + names.prefix(rank) + "rank " + launch.waitedFor());
            drawBox("hover", tooltip, launch.beginNs(), right, top);
        } else {
            String tooltip = names.of(rank) + ": " + launch.calls() + " " + ReportText.state(launch.state());
            drawBox("unfinished", tooltip, launch.beginNs(), Math.max(right, column(launch.beginNs()) + 3), top);
        }
    }

    private boolean hasRoomForTooltips(List<?> strip) {
        return strip.size() <= MOST_TOOLTIPS / gpus.size();
    }

    /** How much of each column the intervals fill. */
    private double[] shares(Intervals intervals) {
        var shares = new double[COLUMNS];
        for (Intervals.Interval part : intervals.parts()) {
            double from = column(part.fromNs());
            double to = column(part.toNs());
            for (int column = (int) from; column < to; column++) {
                shares[column] += Math.min(to, column + 1) - Math.max(from, column);
            }
        }
        return shares;
    }

    private void drawWhereLarger(String style, double[] shares, double[] others, int top) {
        var path = new StringBuilder();
        int start = 0;
        for (int column = 0; column <= COLUMNS; column++) {
            if (column == COLUMNS || shares[column] == 0 || shares[column] < others[column]) {
                if (start < column) {
                    path.append('M').append(LABEL_WIDTH + start).append(' ').append(top + STRIP_HEIGHT / 2);
                    path.append('h').append(column - start);
                }
                start = column + 1;
            }
        }
        html.element("path", "", "class", style, "stroke-width", STRIP_HEIGHT, "d", path);
    }

    private void drawBox(String style, String tooltip, long beginNs, double right, int top) {
        double left = column(beginNs);
        double width = Math.max(1, right - left);
        html.shape(
                "rect",
                tooltip,
                "class",
                style,
                "x",
                LABEL_WIDTH + left,
                "y",
                top,
                "width",
                width,
                "height",
                STRIP_HEIGHT);
    }

    private double column(long timeNs) {
        return Math.max(0, (double) (timeNs - fromNs) / spanNs * COLUMNS);
    }

    private static <T> List<T> last(List<T> marks) {
        return marks.subList(Math.max(0, marks.size() - MOST_MARKS_IN_LANE), marks.size());
    }
}
