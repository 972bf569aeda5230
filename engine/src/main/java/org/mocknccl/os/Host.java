package org.mocknccl.os;

import java.util.Map;

/** The process that loaded us, as far as only C can reach it. Any thread may call any method. */
public interface Host {
    /** The environment as it is now: programs set variables after the engine has started. */
    Map<String, String> environment();

    /** Sets a variable in the program's environment, unless it has a value already. */
    void setEnvironmentDefault(String name, String value);

    String hostName();

    /** The kernel's id of the calling thread. */
    int threadId();

    /** Writes through the program's own {@code stdout} and flushes it, so that lines keep their order. */
    void writeStdout(String text);

    /** Writes the text to descriptor 2 in one piece. */
    void writeStderr(String text);

    /** What descriptor 2 is, in words that are the same in the processes of this host that share it. */
    String stderrName();

    /** Ends the process as a crash would: no handler runs and no buffer is flushed. */
    void exitAbruptly(int status);

    /** Calls a C function of the program that returns nothing and takes up to three integers or pointers. */
    void call(long function, long first, long second, long third);

    /**
     * Copies between ranges that do not overlap, without first reading the target's lines into the caches or leaving them
     * there.
     */
    void copyPastCaches(long from, long to, long bytes);

    /** Where in the program the calling thread's latest call of ours returns to; 0 if it has made none. */
    long returnAddress();

    /**
     * The file and line of the user's Python that the calling thread works for; empty unless the PyTorch adapter is
     * loaded. It waits for Python's interpreter lock.
     */
    String pythonLine();

    /** Runs the wait. If the calling thread holds Python's interpreter lock, other threads may have it meanwhile. */
    void withoutPythonLock(Runnable wait);

    /**
     * Keeps one of our TCP sockets out of the program's children, where a copy would hide this process's death from
     * its peers. A listener has remote port 0.
     */
    void keepSocketFromChildren(int localPort, int remotePort);

    /** Shuts down those of the kept sockets whose other end has been asked for an answer, and given none for so long. */
    void endSilentSockets(long limitMs);
}
