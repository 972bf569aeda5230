package org.mocknccl.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Locale;
import org.mocknccl.bridge.calls.Calls;
import org.mocknccl.bridge.core.Core;
import org.mocknccl.os.Threads;

/** What {@code core/bridge.c} calls through JNI, on the thread that it made for the purpose. */
public final class Bridge {
    private Bridge() {}

    /**
     * Starts the engine.
     *
     * @param ownJvm false if the JVM is the program's, whose settings are not ours to change
     * @return the address of the upcall stub
     */
    static long start(String corePath, boolean ownJvm) throws ReflectiveOperationException {
        Core.load(corePath);
        if (ownJvm) {
            Locale.setDefault(Locale.ROOT);
            Threads.factory("heap").newThread(HeapWatch::run).start();
        } else {
            // By the time that C's exit handlers run, the program's JVM has halted.
            Runtime.getRuntime().addShutdownHook(new Thread(Bridge::stopWithProgramsJvm, "mocknccl-stop"));
        }
        Thread.currentThread().setContextClassLoader(Bridge.class.getClassLoader());
        Calls.start(new NativeHost(), new NativeClock());
        return Upcall.link();
    }

    static void stop() {
        Calls.stop();
    }

    private static void stopWithProgramsJvm() {
        Core.call(Core.function("mocknccl_jvm_is_ending"), 0, 0, 0);
        stop();
    }

    /** The training run, from which the build makes the AOT cache. Its argument is the path of the core library. */
    public static void main(String[] args) throws ReflectiveOperationException, IOException {
        start(args[0], true);
        try (Arena arena = Arena.ofConfined()) {
            long libDirectory =
                    arena.allocateFrom(new File(args[0]).getParent()).address();
            Core.call(Core.function("mocknccl_aot_cache_record"), libDirectory, 0, 0);
        }
        AotWarmUp.run(Calls.host(), new NativeClock());
        // No function has this id, but asking loads the dispatcher.
        Upcall.guarded(-1, 0);
    }
}
