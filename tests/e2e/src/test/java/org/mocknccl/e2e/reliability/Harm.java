package org.mocknccl.e2e.reliability;

/** What {@code harm.sh} does to one rank, and how every rank must then end. */
enum Harm {
    KILL("status 137, ", "status 0, failed"),
    /** The victim stays stopped until the others have aborted. */
    STOP("status 0, failed", "status 0, failed"),
    /** The victim is stopped and continues. */
    PAUSE("status 0, finished", "status 0, finished"),
    /** The victim's link drops every packet without a word. */
    CUT("status 0, failed", "status 0, failed"),
    /** Another thread of the victim calls {@code exit}. */
    EXIT("status 0, exited", "status 0, failed");

    private final String victimsEnd;
    private final String othersEnd;

    Harm(String victimsEnd, String othersEnd) {
        this.victimsEnd = victimsEnd;
        this.othersEnd = othersEnd;
    }

    String rightReport(int ranks, int victim) {
        var report = new StringBuilder();
        for (int rank = 0; rank < ranks; rank++) {
            report.append("rank %d: %s\n".formatted(rank, rank == victim ? victimsEnd : othersEnd));
        }
        return report + "left: 0 processes, 0 files, 0 KiB\n";
    }
}
