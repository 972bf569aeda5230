package org.mocknccl.ptx.fatbin;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** Bounds a bare native address by the process's mappings, so that a damaged size or pointer cannot cause a fault. */
public final class ReadableMemory {
    private static final Path MAPS = Path.of("/proc/self/maps");

    private ReadableMemory() {}

    /** All that can be read from {@code address} on without a gap; empty if the address itself cannot be read. */
    @SuppressWarnings("restricted")
    public static MemorySegment from(long address) {
        long end = address;
        try (BufferedReader maps = Files.newBufferedReader(MAPS, StandardCharsets.ISO_8859_1)) {
            for (String line = maps.readLine(); line != null; line = maps.readLine()) {
                int dash = line.indexOf('-');
                int space = line.indexOf(' ');
                long low = Long.parseUnsignedLong(line, 0, dash, 16);
                long high = Long.parseUnsignedLong(line, dash + 1, space, 16);
                if (low > end) {
                    break;
                }
                if (low >= 0 && end < high && line.charAt(space + 1) == 'r') {
                    end = high;
                }
            }
        } catch (IOException e) {
            throw new PtxException(Kind.DAMAGED_FATBIN, "cannot check the fatbin's bounds in " + MAPS + ": " + e);
        }
        return MemorySegment.ofAddress(address).reinterpret(end - address);
    }
}
