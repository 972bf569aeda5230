package org.mocknccl.cli.launch;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** The parts of process control that the JDK's API lacks. */
final class Posix {
    private static final int PR_SET_CHILD_SUBREAPER = 36;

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

    /** Signals the process group that this process leads, or the process alone if it leads none. */
    static void send(Signal signal, long pid) {
        FunctionDescriptor kill = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT);
        MethodHandle function = libc("kill", kill);
        if (call(function, (int) -pid, signal.number) != 0) {
            call(function, (int) pid, signal.number);
        }
    }

    /** Makes this process the parent of any descendant whose own parent dies, so that it can still be found. */
    static void adoptOrphans() {
        FunctionDescriptor prctl = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG);
        call(libc("prctl", prctl, Linker.Option.firstVariadicArg(1)), PR_SET_CHILD_SUBREAPER, 1L);
    }

    /** Goes through reflection because javac warns of any mention of sun.misc.Signal, for which there is no successor. */
    static void handle(Signal signal, Runnable action) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            Object handler = MethodHandleProxies.asInterfaceInstance(
                    handlerType, MethodHandles.dropArguments(run, 0, signalType));
            signalType
                    .getMethod("handle", signalType, handlerType)
                    .invoke(null, signalType.getConstructor(String.class).newInstance(signal.name()), handler);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("handling signals needs the module jdk.unsupported", e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle libc(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor, options);
    }

    private static int call(MethodHandle function, Object... arguments) {
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("a call into libc failed", e);
        }
    }
}
