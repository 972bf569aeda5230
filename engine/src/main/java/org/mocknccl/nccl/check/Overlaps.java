package org.mocknccl.nccl.check;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.check.Finding;
import org.mocknccl.check.Findings;
import org.mocknccl.check.Kind;
import org.mocknccl.cuda.memory.Allocations;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.nccl.algorithm.Call;

/** Finds memory that one launch both writes and uses otherwise: within a call, or between the calls of a group. */
final class Overlaps {
    private record Range(IssuedCall owner, String role, boolean writes, long start, long end) {
        boolean isEmpty() {
            return end <= start;
        }

        Range part(long from, long to) {
            return new Range(owner, role, writes, from, to);
        }

        String described() {
            return "the " + role + " of " + owner.name();
        }
    }

    private final Findings findings;

    Overlaps(Findings findings) {
        this.findings = findings;
    }

    void checkCall(IssuedCall issued) {
        Call call = issued.call();
        if (!call.overlapsWrongly(issued.membership())) {
            return;
        }
        long sendBytes = call.sendBytes(issued.membership());
        long recvBytes = call.recvBytes(issued.membership());
        String summary = "The sendbuff of " + issued.name() + " (" + Allocations.describe(call.sendAddress(), sendBytes)
                + ") overlaps its recvbuff (" + Allocations.describe(call.recvAddress(), recvBytes) + "), but "
                + inPlaceForm(call.signature().collective()) + ".";
        findings.reportInNcclCall(new Finding(Kind.OVERLAPPING_BUFFERS, summary, issued.described()));
    }

    /** In order of address, a range can only clash with the earlier one that reaches farthest. */
    void checkGroup(List<IssuedCall> calls) {
        var ranges = new ArrayList<Range>(2 * calls.size());
        calls.forEach(issued -> addRanges(ranges, issued, calls));
        ranges.sort(comparingLong(Range::start));
        Range farthest = null;
        Range farthestWrite = null;
        for (Range range : ranges) {
            Range other = range.writes() ? farthest : farthestWrite;
            if (other != null && other.end() > range.start() && disturb(other.owner(), range.owner())) {
                reportClash(calls, other, range);
                return;
            }
            farthest = farther(farthest, range);
            farthestWrite = range.writes() ? farther(farthestWrite, range) : farthestWrite;
        }
    }

    /** A call that is repeated exactly writes the same values again, unless it reduces onto its own input. */
    private static boolean disturb(IssuedCall one, IssuedCall other) {
        return !isSame(one, other)
                && (!one.call().equals(other.call())
                        || (one.isInPlace()
                                && one.call().signature().collective().reduces()));
    }

    private void reportClash(List<IssuedCall> calls, Range one, Range other) {
        List<Finding.Call> both = calls.stream()
                .filter(call -> isSame(call, one.owner()) || isSame(call, other.owner()))
                .map(IssuedCall::described)
                .toList();
        String summary = "In one group, " + one.described() + " overlaps " + other.described() + " ("
                + Allocations.describe(other.start(), Math.min(one.end(), other.end()) - other.start()) + ").";
        findings.reportInNcclCall(new Finding(Kind.OVERLAP_IN_GROUP, summary, both));
    }

    /** The ranges of a correct call are disjoint. What a call in place would only copy onto itself, NCCL does not write. */
    private static void addRanges(List<Range> ranges, IssuedCall issued, List<IssuedCall> group) {
        Call call = issued.call();
        long send = call.sendAddress();
        long recv = call.recvAddress();
        var read = new Range(issued, "sendbuff", false, send, send + call.sendBytes(issued.membership()));
        var written = new Range(issued, "recvbuff", true, recv, recv + call.recvBytes(issued.membership()));
        if (!read.isEmpty() && !written.isEmpty() && issued.isInPlace()) {
            Range whole = call.signature().collective().reduces() ? written : read;
            Range around = whole.writes() ? read : written;
            add(ranges, whole);
            add(ranges, around.part(around.start(), whole.start()));
            add(ranges, around.part(whole.end(), around.end()));
        } else if (!receivesOntoItself(issued, group)) {
            add(ranges, read);
            add(ranges, written);
        }
    }

    private static void add(List<Range> ranges, Range range) {
        if (!range.isEmpty()) {
            ranges.add(range);
        }
    }

    private static boolean receivesOntoItself(IssuedCall issued, List<IssuedCall> group) {
        return isWithItself(issued, Collective.RECV)
                && group.stream()
                        .anyMatch(other -> isWithItself(other, Collective.SEND)
                                && other.call().sendAddress() == issued.call().recvAddress());
    }

    private static boolean isWithItself(IssuedCall issued, Collective direction) {
        return issued.call().signature().collective() == direction
                && issued.call().signature().root() == issued.membership().rank();
    }

    private static String inPlaceForm(Collective collective) {
        return switch (collective) {
            case ALL_REDUCE, BROADCAST, REDUCE -> "in place means sendbuff == recvbuff";
            case ALL_GATHER, GATHER -> "in place means sendbuff == recvbuff + rank * count";
            case REDUCE_SCATTER, SCATTER -> "in place means recvbuff == sendbuff + rank * count";
            case ALL_TO_ALL, SEND, RECV -> "this call has no in-place form";
        };
    }

    private static Range farther(@Nullable Range one, Range other) {
        return one != null && one.end() > other.end() ? one : other;
    }

    /** A group may hold two calls that are equal. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(IssuedCall one, IssuedCall other) {
        return one == other;
    }
}
