package org.mocknccl.ptx.runtime;

/** The threads that await a turn, first in, first out. It has room for a whole block, and so need check nothing. */
final class ReadyQueue {
    private final GpuThread[] ring;
    private int head;
    private int tail;

    ReadyQueue(int blockThreads) {
        ring = new GpuThread[2 * Integer.highestOneBit(blockThreads)];
    }

    boolean isEmpty() {
        return head == tail;
    }

    void add(GpuThread thread) {
        ring[tail++ & (ring.length - 1)] = thread;
    }

    GpuThread remove() {
        return ring[head++ & (ring.length - 1)];
    }

    GpuThread peek() {
        return ring[head & (ring.length - 1)];
    }

    /** How many threads have been removed. It wraps. */
    int turns() {
        return head;
    }

    GpuThread lastRemoved() {
        return ring[(head - 1) & (ring.length - 1)];
    }
}
