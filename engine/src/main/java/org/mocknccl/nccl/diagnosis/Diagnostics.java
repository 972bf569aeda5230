package org.mocknccl.nccl.diagnosis;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.fault.InjectedFault;
import org.mocknccl.status.NcclException;

/** Where a rank's troubles go. */
public interface Diagnostics {
    /** Explains on stderr, whatever {@code NCCL_DEBUG} says. */
    void explain(String text);

    /** Equal for processes whose stderr is one and the same. */
    String stderrIdentity();

    /** The stalls of the other ranks that this process runs on the same device. */
    List<Stalls> siblings();

    /** Says, once for each fault, that what follows was asked for. */
    void injected(InjectedFault fault);

    /** Says, once for each fault, that it would have changed a result that was not computed. */
    void notInjected(InjectedFault fault);

    /** Logs it as NCCL would, and makes it the last error. */
    void warn(NcclException error);

    /** How long after losing a peer, or the link to it, real NCCL reports that; null if it never does. */
    @Nullable
    Detection detection(int deadRank);

    /**
     * When and how NCCL would notice.
     *
     * @param warning NCCL's own words
     * @param outlastsOutages whether the link sends again for as long as it takes, as TCP does
     */
    record Detection(long afterNs, String warning, boolean outlastsOutages) {}
}
