package org.mocknccl.e2e.reliability;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/** The seed and the sizes, which {@code make soak} sets. As an extension, it says how to replay a test that fails. */
final class Soak implements TestExecutionExceptionHandler {
    static final long SEED = Long.getLong("soak.seed", 1);

    /** Of the full size; 0 gives the quick forms. */
    private static final int PERCENT = Integer.getInteger("soak.percent", 0);

    static boolean isQuick() {
        return PERCENT == 0;
    }

    static int size(int quick, int full) {
        return Math.max(quick, (int) ((long) full * PERCENT / 100));
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        if (failure instanceof TestAbortedException) {
            throw failure;
        }
        throw new AssertionError(
                "%s failed. Replay it with: make soak-tests SEED=%d PERCENT=%d ONLY=%s%n%s"
                        .formatted(
                                context.getDisplayName(),
                                SEED,
                                PERCENT,
                                context.getRequiredTestMethod().getName(),
                                failure.getMessage()),
                failure);
    }
}
