package org.mocknccl.ptx.link;

/** Where a variable lives: an offset in bytes into a region, or for a module variable its index. */
public record Place(Region region, int offset) {
    public enum Region {
        KERNEL_PARAMETERS,
        FRAME,
        SHARED,
        MODULE
    }
}
