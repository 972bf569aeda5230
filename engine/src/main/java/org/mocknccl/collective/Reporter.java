package org.mocknccl.collective;

import org.jspecify.annotations.Nullable;
import org.mocknccl.status.NcclException;

/** Where a rank's troubles go. */
public interface Reporter {
    /** Explains on stderr, whatever {@code NCCL_DEBUG} says. */
    void explain(String text);

    /** Logs it as NCCL would, and makes it the last error. */
    void warn(NcclException error);

    /** How long after a peer's death real NCCL reports it over the link to that peer; null if it never does. */
    @Nullable
    Detection detection(int deadRank);

    /**
     * When and how NCCL would notice.
     *
     * @param warning NCCL's own words */
    record Detection(long afterNs, String warning) {}
}
