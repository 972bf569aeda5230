package org.mocknccl.bridge.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Libc;

/** The way from Java into {@code libmocknccl.so}, whose functions take and give only integers and pointers. */
@SuppressWarnings("restricted")
public final class Core {
    private static final MemorySegment STRLEN = Libc.find("strlen");

    private Core() {}

    /** Makes the library's functions known to {@link #function}. */
    public static void load(String libraryPath) {
        System.load(libraryPath);
    }

    public static MemorySegment function(String name) {
        return SymbolLookup.loaderLookup().findOrThrow(name);
    }

    public static long call(MemorySegment function, long first, long second, long third) {
        return Libc.call(function, first, second, third, 0, 0, 0);
    }

    public static long call(MemorySegment function) {
        return call(function, 0, 0, 0);
    }

    public static long longAt(long address) {
        return AddressSpace.getLong(address);
    }

    public static String stringAt(long address) {
        // getString is slow to find the end until it has been compiled.
        byte[] bytes = new byte[Math.toIntExact(call(STRLEN, address, 0, 0))];
        MemorySegment.copy(AddressSpace.ALL, JAVA_BYTE, address, bytes, 0, bytes.length);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
