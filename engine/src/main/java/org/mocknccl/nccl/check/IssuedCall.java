package org.mocknccl.nccl.check;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.check.Finding;
import org.mocknccl.cuda.stream.Stream;
import org.mocknccl.nccl.algorithm.Call;
import org.mocknccl.nccl.algorithm.Membership;
import org.mocknccl.sim.CallSite;

/** A communication call with who made it, on which stream, and where in the program. */
public record IssuedCall(Call call, Membership membership, Stream stream, CallSite site) {
    /** Null if they are all sends and receives, or made of those. */
    public static @Nullable IssuedCall firstCollective(List<IssuedCall> calls) {
        for (IssuedCall each : calls) {
            if (!each.call.isPointToPoint()) {
                return each;
            }
        }
        return null;
    }

    String name() {
        return call.signature().collective().ncclName();
    }

    boolean isInPlace() {
        return call.isInPlace(membership);
    }

    Finding.Call described() {
        return new Finding.Call(
                call.signature().toString(), membership.rank(), stream.device().ordinal(), stream.id(), site.place());
    }
}
