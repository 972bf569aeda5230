package org.mocknccl.trace;

import java.util.List;

/** The track of one rank of one communicator. Any thread may call any method, and none throws. */
public interface RankTrace {
    RankTrace OFF = new RankTrace() {
        @Override
        public void begin(long launch, List<TracedCall> calls) {}

        @Override
        public void end(long launch, long waitedNs, long modelledNs, Outcome outcome) {}

        @Override
        public void note(String text) {}
    };

    /** The rank has arrived at its launch of this number, and now waits for its peers. */
    void begin(long launch, List<TracedCall> calls);

    /** Ends a launch that spent {@code waitedNs} of real time before its peers had arrived. */
    void end(long launch, long waitedNs, long modelledNs, Outcome outcome);

    /** An instant event, such as an injected fault or a diagnosis. */
    void note(String text);
}
