package org.mocknccl.ptx.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Dim3;

/**
 * The head of a kernel or device function.
 *
 * @param maxThreads the launch bound set by {@code .maxntid}, or {@link Long#MAX_VALUE}
 * @param requiredBlock the block size set by {@code .reqntid}
 * @param clustered whether it asks for clusters of several blocks
 */
public record Signature(
        String name,
        boolean kernel,
        List<Variable> results,
        List<Variable> parameters,
        long maxThreads,
        @Nullable Dim3 requiredBlock,
        boolean clustered) {}
