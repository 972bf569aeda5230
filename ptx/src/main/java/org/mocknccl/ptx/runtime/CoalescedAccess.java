package org.mocknccl.ptx.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.syntax.Type;

/**
 * A load or store of one value. Where neighbouring threads have neighbouring addresses in one allocation, it is one check
 * and one copy for them all.
 *
 * @param values of a load is a column that is wide if the type is
 * @param eachThread does the same in any other case, which includes every fault
 */
public record CoalescedAccess(
        boolean stores, Type type, Location bases, long offsetBytes, Location values, int site, Step eachThread)
        implements Step {
    @Override
    public void run(GpuThread thread, Columns columns, ActiveThreads active) {
        int bytes = type.bytes();
        if (active.isDense() && columns.isLinear(bases) && columns.stride(bases) == bytes) {
            long address = columns.get(bases, active.first) + offsetBytes;
            thread.standFor(active.first);
            Memory.generic(address, thread, bytes, site);
            if (Memory.isCached(address + (long) (active.count - 1) * bytes, thread, bytes, site)) {
                if (stores) {
                    thread.block.tally.stored.add(address, (long) active.count * bytes);
                } else {
                    columns.written(values);
                }
                copy(address, columns, active.first, active.count);
                return;
            }
        }
        active.uncoalescedAccesses += active.count;
        eachThread.run(thread, columns, active);
    }

    private void copy(long address, Columns columns, int first, int count) {
        if (type.isWide()) {
            copy(columns.longsOf(values), JAVA_LONG_UNALIGNED, address, first, count);
            return;
        }
        int[] ints = columns.intsOf(values, 0);
        switch (type.bytes()) {
            case Integer.BYTES -> copy(ints, JAVA_INT_UNALIGNED, address, first, count);
            case Short.BYTES -> {
                if (stores) {
                    narrow(ints, columns.shorts);
                }
                copy(columns.shorts, JAVA_SHORT_UNALIGNED, address, first, count);
                if (!stores) {
                    widen(columns.shorts, ints, first, first + count, type.isSigned() ? -1 : 0xffff);
                }
            }
            default -> {
                if (stores) {
                    narrow(ints, columns.bytes);
                }
                copy(columns.bytes, JAVA_BYTE, address, first, count);
                if (!stores) {
                    widen(columns.bytes, ints, first, first + count, type.isSigned() ? -1 : 0xff);
                }
            }
        }
    }

    private void copy(Object array, ValueLayout element, long address, int first, int count) {
        if (stores) {
            MemorySegment.copy(array, first, Memory.ALL, element, address, count);
        } else {
            MemorySegment.copy(Memory.ALL, element, address, array, first, count);
        }
    }

    private static void narrow(int[] from, short[] to) {
        for (int i = 0; i < from.length; i++) {
            to[i] = (short) from[i];
        }
    }

    private static void narrow(int[] from, byte[] to) {
        for (int i = 0; i < from.length; i++) {
            to[i] = (byte) from[i];
        }
    }

    private static void widen(short[] from, int[] to, int first, int end, int mask) {
        for (int i = first; i < end; i++) {
            to[i] = from[i] & mask;
        }
    }

    private static void widen(byte[] from, int[] to, int first, int end, int mask) {
        for (int i = first; i < end; i++) {
            to[i] = from[i] & mask;
        }
    }
}
