package org.mocknccl.ptx.syntax;

/**
 * A declared variable or parameter. Variables are compared by identity.
 *
 * @param external whether it was declared {@code .extern}, as dynamic shared memory is
 * @param managed whether the host and all devices share it
 * @param initialiser the position of its initialiser, or {@link PtxException#NOWHERE}
 */
public record Variable(
        String name,
        Space space,
        Type type,
        long sizeBytes,
        int alignmentBytes,
        boolean external,
        boolean managed,
        int initialiser) {}
