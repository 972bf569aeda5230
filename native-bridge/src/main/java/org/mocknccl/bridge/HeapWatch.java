package org.mocknccl.bridge;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

/**
 * Keeps the heap of our own JVM near what is live. Left alone, the serial collector lets garbage pile up in the old
 * generation until the heap is at its limit, which has to be large enough for PyTorch's kernels.
 */
final class HeapWatch {
    private static final long SLACK_BYTES = 12 << 20;

    /** A canary that is itself moved to the old generation does not report. */
    private static final long CANARY_TIMEOUT_MS = 2_000;

    private HeapWatch() {}

    static void run() {
        var collections = new ReferenceQueue<Object>();
        long liveBytes = usedBytes();
        try {
            while (true) {
                var canary = new PhantomReference<>(new Object(), collections);
                collections.remove(CANARY_TIMEOUT_MS);
                canary.clear();
                if (usedBytes() > liveBytes + Math.max(SLACK_BYTES, liveBytes)) {
                    System.gc();
                    liveBytes = usedBytes();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static long usedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
