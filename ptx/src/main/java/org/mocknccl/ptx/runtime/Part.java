package org.mocknccl.ptx.runtime;

/** One JVM method's worth of a function. It runs from the thread's entry until control leaves it or the thread waits. */
public interface Part {
    void run(GpuThread thread);
}
