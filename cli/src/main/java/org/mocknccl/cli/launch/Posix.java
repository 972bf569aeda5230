package org.mocknccl.cli.launch;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.mocknccl.os.Libc;

/** The parts of process control that the JDK's API lacks. */
final class Posix {
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final Class<?> SIGNAL = unsupported("sun.misc.Signal");
    private static final Class<?> HANDLER = unsupported("sun.misc.SignalHandler");

    /** Linux gives these the same numbers on x86-64 and arm64. */
    enum Signal {
        HUP(1),
        INT(2),
        USR1(10),
        TERM(15);

        private final int number;

        Signal(int number) {
            this.number = number;
        }
    }

    private Posix() {}

    /** Changes nothing, but makes the other calls quick. */
    static void link() {
        Libc.call(Libc.find("getpid"), 0, 0, 0, 0, 0, 0);
        var _ = handlerOf(() -> {});
    }

    /** Signals the process group that this process leads, or the process alone if it leads none. */
    static void send(Signal signal, long pid) {
        MemorySegment kill = Libc.find("kill");
        if ((int) Libc.call(kill, -pid, signal.number, 0, 0, 0, 0) != 0) {
            Libc.call(kill, pid, signal.number, 0, 0, 0, 0);
        }
    }

    /** Makes this process the parent of any descendant whose own parent dies, so that it can still be found. */
    static void adoptOrphans() {
        Libc.call(Libc.find("prctl"), PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0, 0);
    }

    /** Goes through reflection because javac warns of any mention of sun.misc.Signal, for which there is no successor. */
    static void handle(Signal signal, Runnable action) {
        try {
            SIGNAL.getMethod("handle", SIGNAL, HANDLER)
                    .invoke(null, SIGNAL.getConstructor(String.class).newInstance(signal.name()), handlerOf(action));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot handle SIG" + signal, e);
        }
    }

    private static Object handlerOf(Runnable action) {
        try {
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            return MethodHandleProxies.asInterfaceInstance(HANDLER, MethodHandles.dropArguments(run, 0, SIGNAL));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Runnable has no run", e);
        }
    }

    private static Class<?> unsupported(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new LinkageError("handling signals needs the module jdk.unsupported", e);
        }
    }
}
