package org.mocknccl.cli.report.read;

import java.util.SortedMap;

/** A communicator of {@code size} ranks, with those of them that left a timeline. */
public record Communicator(String id, int size, SortedMap<Integer, Rank> ranks) {
    public long nodes() {
        return ranks.values().stream()
                .map(rank -> rank.identity().node())
                .distinct()
                .count();
    }
}
