package org.mocknccl.ptx.compile;

/** How the threads of a block run. It changes only the speed, and tests hold it to that. */
public enum ThreadOrder {
    /** Together, if that is possible and looks faster. */
    FASTEST,

    /** Together, if that is possible. */
    TOGETHER,

    ALONE
}
