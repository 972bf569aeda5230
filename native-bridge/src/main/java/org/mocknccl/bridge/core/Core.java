package org.mocknccl.bridge.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;

/**
 * The way from Java into {@code libmocknccl.so}. Linking a shape of call takes milliseconds, so there is one: three
 * 64-bit arguments and a 64-bit result. The C calling conventions let a function ignore what it does not declare.
 */
@SuppressWarnings("restricted")
public final class Core {
    private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private static final MemorySegment STRLEN =
            Linker.nativeLinker().defaultLookup().findOrThrow("strlen");

    private Core() {}

    /** Makes the library's functions known to {@link #function}. */
    public static void load(String libraryPath) {
        System.load(libraryPath);
    }

    public static MemorySegment function(String name) {
        return SymbolLookup.loaderLookup().findOrThrow(name);
    }

    public static long call(MemorySegment function, long first, long second, long third) {
        try {
            return (long) CALL.invokeExact(function, first, second, third);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("C throws no checked exception", e);
        }
    }

    public static long call(MemorySegment function) {
        return call(function, 0, 0, 0);
    }

    public static long longAt(long address) {
        return MEMORY.get(JAVA_LONG, address);
    }

    public static String stringAt(long address) {
        // getString is slow to find the end until it has been compiled.
        byte[] bytes = new byte[Math.toIntExact(call(STRLEN, address, 0, 0))];
        MemorySegment.copy(MEMORY, JAVA_BYTE, address, bytes, 0, bytes.length);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
