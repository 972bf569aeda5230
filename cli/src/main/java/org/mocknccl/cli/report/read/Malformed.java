package org.mocknccl.cli.report.read;

/** Valid JSON that is not what the trace format has in that place. */
final class Malformed extends Exception {
    private static final long serialVersionUID = 1L;

    Malformed(String message) {
        super(message, null, false, false);
    }
}
