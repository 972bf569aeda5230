package org.mocknccl.trace;

/** How a launch ended. */
public enum Outcome {
    DONE,
    FAILED,
    ABORTED
}
