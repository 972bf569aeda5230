package org.mocknccl.ptx.runtime;

/** Where a parameter or result lies in a function's frame. */
public record Slot(int offsetBytes, int sizeBytes) {}
