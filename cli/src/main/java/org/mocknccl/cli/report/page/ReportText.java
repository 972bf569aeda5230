package org.mocknccl.cli.report.page;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import org.mocknccl.cli.chart.Markup;
import org.mocknccl.cli.report.analysis.Findings;
import org.mocknccl.cli.report.analysis.Latecomer;
import org.mocknccl.cli.report.analysis.Unfinished;
import org.mocknccl.cli.report.read.Gpu;
import org.mocknccl.cli.report.read.Run;
import org.mocknccl.cli.report.read.Skipped;
import org.mocknccl.cli.report.read.TracedLaunch;

/** Findings and quantities in words, for the page and for the terminal. */
public final class ReportText {
    private static final int MOST_RANGES = 16;
    private static final MathContext THREE_DIGITS = new MathContext(3);
    private static final List<String> BYTE_UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private ReportText() {}

    public static List<String> summary(Findings findings) {
        Run run = findings.run();
        long launches =
                run.ranks().stream().mapToLong(rank -> rank.launches().size()).sum();
        List<String> sentences = new ArrayList<>();
        sentences.add(
                count(run.files().size(), "timeline") + ": " + count(run.ranks().size(), "rank") + " in "
                        + count(run.communicators().size(), "communicator") + ", with " + launches(launches) + " over "
                        + time((double) (findings.lastNs() - findings.firstNs()))
                        + (run.isOnModelledTime() ? " of modelled time." : "."));
        if (run.isOnModelledTime()) {
            sentences.addAll(cautions(run));
        }
        sentences.addAll(skipped(run.skipped()));
        var names = new Names(run);
        run.gpus().stream()
                .filter(gpu -> gpu.peakBytes() > 0)
                .min(comparingLong(Gpu::peakBytes).reversed().thenComparing(names.order()))
                .ifPresent(gpu -> sentences.add(
                        "GPU memory peaked at " + bytes((double) gpu.peakBytes()) + ", on " + names.of(gpu) + "."));
        if (!run.findings().isEmpty()) {
            sentences.add("The checker has " + count(run.findings().size(), "finding") + ". The first: "
                    + run.findings().getFirst().headline());
        }
        if (!findings.unfinished().isEmpty()) {
            Unfinished first = findings.unfinished().getFirst();
            String missing = missing(first);
            sentences.add(first.first().calls() + " " + state(first.first().state()) + " on " + ranks(first.present())
                    + (missing.isEmpty() ? "" : "; " + missing) + ".");
        }
        if (!findings.latecomers().isEmpty()) {
            Latecomer worst = findings.latecomers().getFirst();
            sentences.add(names.of(worst.gpu()).replaceFirst("^rank", "Rank") + " on " + names.node(worst.gpu())
                    + " kept the others waiting longest: " + time(worst.othersWaitedNs()) + " in all.");
        }
        return sentences;
    }

    private static List<String> cautions(Run run) {
        List<String> sentences = new ArrayList<>();
        if (run.jobs().size() > 1) {
            sentences.add(
                    "These are " + run.jobs().size()
                            + " jobs that share no communicator. The time of each starts at 0, so they look simultaneous even if they were not.");
        }
        long completeFromNs = run.completeFromNs();
        if (completeFromNs > 0) {
            sentences.add("Early events are missing, so the figures for each rank count from "
                    + time((double) completeFromNs) + (run.jobs().size() > 1 ? " at the latest." : " on."));
        }
        return sentences;
    }

    private static List<String> skipped(Skipped skipped) {
        List<String> sentences = new ArrayList<>();
        if (!skipped.counts().isEmpty()) {
            sentences.add(skipped.counts().entrySet().stream()
                    .map(kind -> kind.getKey() + " " + kind.getValue())
                    .collect(joining(", ", "Timed but not computed: ", ".")));
        }
        if (!skipped.places().isEmpty()) {
            sentences.add("The program was given placeholders at " + String.join("; ", skipped.places()) + ".");
        }
        return sentences;
    }

    /** One line that cannot steer a terminal. */
    public static String plain(String text) {
        var plain = new StringBuilder();
        text.chars().forEach(c -> plain.append(Markup.isUnprintable(c) ? '?' : (char) c));
        return plain.toString();
    }

    static String missing(Unfinished unfinished) {
        List<String> parts = new ArrayList<>();
        BitSet absent = unfinished.absent();
        BitSet untraced = unfinished.untraced();
        if (!absent.isEmpty()) {
            parts.add(ranks(absent) + " never arrived");
        }
        if (!untraced.isEmpty()) {
            parts.add(ranks(untraced) + " left no timeline");
        }
        return String.join("; ", parts);
    }

    static String state(TracedLaunch.State state) {
        return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Such as "rank 3" or "ranks 0-2, 7". */
    static String ranks(BitSet ranks) {
        List<String> ranges = new ArrayList<>();
        int first = ranks.nextSetBit(0);
        while (first >= 0 && ranges.size() < MOST_RANGES) {
            int last = ranks.nextClearBit(first) - 1;
            ranges.add(first == last ? String.valueOf(first) : first + "-" + last);
            first = ranks.nextSetBit(last + 1);
        }
        return (ranks.cardinality() == 1 ? "rank " : "ranks ") + String.join(", ", ranges) + (first < 0 ? "" : ", ...");
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    static String launches(long count) {
        return count + (count == 1 ? " launch" : " launches");
    }

    static String time(double ns) {
        if (ns == 0) {
            return "0";
        }
        return ns >= 1e9
                ? number(ns / 1e9) + " s"
                : ns >= 1e6 ? number(ns / 1e6) + " ms" : number(ns / 1e3) + " \u00b5s";
    }

    /** Of nanoseconds since the epoch, to the millisecond. */
    static String date(long realNs) {
        return Instant.ofEpochMilli(realNs / 1_000_000).toString();
    }

    static String bytes(double bytes) {
        int unit = Math.clamp(Math.getExponent(bytes) / 10, 0, BYTE_UNITS.size() - 1);
        return number(Math.scalb(bytes, -10 * unit)) + " " + BYTE_UNITS.get(unit);
    }

    /** Three significant digits, or the nearest whole number if that has more. */
    static String number(double value) {
        BigDecimal rounded = value >= 1000 ? BigDecimal.valueOf(Math.rint(value)) : new BigDecimal(value, THREE_DIGITS);
        return rounded.stripTrailingZeros().toPlainString();
    }

    static String clip(String text, int longest) {
        return text.length() > longest ? text.substring(0, longest - 3) + "..." : text;
    }
}
