package org.mocknccl.cli.report.read;

import java.util.SortedMap;

/** A communicator of {@code size} ranks, with those of them that left a timeline. */
public record Communicator(String id, int size, SortedMap<Integer, Rank> ranks) {
    /** Whether the times of its ranks can be compared exactly. Modelled nodes do not matter to this. */
    public boolean isOnOneHost() {
        return ranks.values().stream().map(Rank::host).distinct().count() == 1;
    }

    public long nodes() {
        return ranks.values().stream()
                .map(rank -> rank.identity().node())
                .distinct()
                .count();
    }
}
