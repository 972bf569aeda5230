package org.mocknccl.os;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** The few C library calls that Java has no equal for. They share one downcall shape, since each shape costs start-up. */
@SuppressWarnings("restricted")
public final class Libc {
    public static final int PROT_NONE = 0;
    public static final int PROT_READ_WRITE = 3;
    static final int MAP_SHARED = 0x01;
    public static final int MAP_FIXED = 0x10;
    /** MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE: pages cost nothing until they are touched. */
    public static final int MAP_LAZY = 0x02 | 0x20 | 0x4000;

    static final int SEEK_SET = 0;
    static final int SEEK_CUR = 1;

    static final int RLIMIT_FSIZE = 1;
    static final int RLIMIT_NOFILE = 7;
    static final int RLIMIT_AS = 9;

    private static final boolean ARM64 = System.getProperty("os.arch").equals("aarch64");
    private static final int O_RDWR_CLOEXEC = 0x2 | 0x80000;
    private static final int O_TMPFILE = 0x400000 | (ARM64 ? 0x4000 : 0x10000);
    private static final int OWNER_ONLY = 0600;
    private static final int MS_ASYNC = 1;
    private static final int MFD_CLOEXEC = 1;
    private static final int PUNCH_HOLE_KEEP_SIZE = 3;
    private static final int MADV_DONTDUMP = 16;
    private static final int MADV_POPULATE_READ = 22;
    private static final int MADV_POPULATE_WRITE = 23;
    private static final int SYS_FUTEX = ARM64 ? 98 : 202;
    private static final int SYS_MEMFD_CREATE = ARM64 ? 279 : 319;
    private static final int SYS_MINCORE = ARM64 ? 232 : 27;
    private static final int FUTEX_WAIT = 0;
    private static final int FUTEX_WAKE = 1;

    private static final ValueLayout WORD = ValueLayout.JAVA_LONG;
    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(WORD, WORD, WORD, WORD, WORD, WORD, WORD));
    private static final MemorySegment MMAP = find("mmap");
    private static final MemorySegment MUNMAP = find("munmap");
    private static final MemorySegment MSYNC = find("msync");
    private static final MemorySegment MADVISE = find("madvise");
    private static final MemorySegment OPEN = find("open");
    private static final MemorySegment CLOSE = find("close");
    private static final MemorySegment FALLOCATE = find("fallocate");
    private static final MemorySegment FTRUNCATE = find("ftruncate");
    private static final MemorySegment FCNTL = find("fcntl");
    private static final MemorySegment LSEEK = find("lseek");
    private static final MemorySegment PREAD = find("pread");
    private static final MemorySegment PWRITE = find("pwrite");
    private static final MemorySegment GETRLIMIT = find("getrlimit");
    private static final MemorySegment SYSCALL = find("syscall");
    private static final long PAGE_BYTES = (int) call(find("getpagesize"), 0, 0, 0, 0, 0, 0);

    private Libc() {}

    /** The address, or -1. */
    public static long mmap(long address, long bytes, int protection, int flags, int descriptor) {
        return call(MMAP, address, bytes, protection, flags, descriptor, 0);
    }

    public static void munmap(long address, long bytes) {
        call(MUNMAP, address, bytes, 0, 0, 0, 0);
    }

    public static boolean isMapped(long address, long bytes) {
        long page = address & -PAGE_BYTES;
        return (int) call(MSYNC, page, address - page + bytes, MS_ASYNC, 0, 0, 0) == 0;
    }

    /** Whether the protection of mapped pages allows it. Kernels before 5.14 cannot tell, and then it counts as so. */
    public static boolean mayAccess(long address, long bytes, boolean writing) {
        long page = address & -PAGE_BYTES;
        int advice = writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
        // With no length, the call fails only if the advice is unknown.
        return (int) call(MADVISE, page, address - page + bytes, advice, 0, 0, 0) == 0
                || (int) call(MADVISE, page, 0, advice, 0, 0, 0) != 0;
    }

    /** A descriptor for a new file that never has a name, or -1. */
    static int openNameless(String directory) {
        return open(directory, O_RDWR_CLOEXEC | O_TMPFILE);
    }

    static int open(String path) {
        return open(path, O_RDWR_CLOEXEC);
    }

    private static int open(String path, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            return (int) call(OPEN, arena.allocateFrom(path).address(), flags, OWNER_ONLY, 0, 0, 0);
        }
    }

    static void close(int descriptor) {
        call(CLOSE, descriptor, 0, 0, 0, 0, 0);
    }

    static boolean fallocate(int descriptor, long bytes) {
        return (int) call(FALLOCATE, descriptor, 0, 0, bytes, 0, 0) == 0;
    }

    /** A descriptor for a sparse file in memory, or -1. */
    static int createMemoryFile(String name, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            int descriptor = (int)
                    call(SYSCALL, SYS_MEMFD_CREATE, arena.allocateFrom(name).address(), MFD_CLOEXEC, 0, 0, 0);
            if (descriptor >= 0 && (int) call(FTRUNCATE, descriptor, bytes, 0, 0, 0, 0) != 0) {
                close(descriptor);
                return -1;
            }
            return descriptor;
        }
    }

    static boolean mapOver(long address, long bytes, int descriptor, long offset) {
        return call(MMAP, address, bytes, PROT_READ_WRITE, MAP_SHARED | MAP_FIXED, descriptor, offset) == address;
    }

    static boolean advise(long address, long bytes, int advice) {
        return (int) call(MADVISE, address, bytes, advice, 0, 0, 0) == 0;
    }

    static void mincore(long address, long bytes, long flags) {
        call(SYSCALL, SYS_MINCORE, address, bytes, flags, 0, 0);
    }

    static void excludeFromCoreDumps(long address, long bytes) {
        call(MADVISE, address, bytes, MADV_DONTDUMP, 0, 0, 0);
    }

    static void punchHole(int descriptor, long offset, long bytes) {
        call(FALLOCATE, descriptor, PUNCH_HOLE_KEEP_SIZE, offset, bytes, 0, 0);
    }

    static int fcntl(int descriptor, int command, long argument) {
        return (int) call(FCNTL, descriptor, command, argument, 0, 0, 0);
    }

    static long lseek(int descriptor, long offset, int whence) {
        return call(LSEEK, descriptor, offset, whence, 0, 0, 0);
    }

    static void pread(int descriptor, MemorySegment buffer, long offset) {
        call(PREAD, descriptor, buffer.address(), buffer.byteSize(), offset, 0, 0);
    }

    static void pwrite(int descriptor, MemorySegment buffer, long offset) {
        call(PWRITE, descriptor, buffer.address(), buffer.byteSize(), offset, 0, 0);
    }

    /** Negative if there is no limit. */
    static long softLimit(int resource) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment softAndHard = arena.allocate(WORD, 2);
            call(GETRLIMIT, resource, softAndHard.address(), 0, 0, 0, 0);
            return AddressSpace.getLong(softAndHard.address());
        }
    }

    static void futexWait(long word, int expected, long timespec) {
        call(SYSCALL, SYS_FUTEX, word, FUTEX_WAIT, expected, timespec, 0);
    }

    static void futexWake(long word) {
        call(SYSCALL, SYS_FUTEX, word, FUTEX_WAKE, Integer.MAX_VALUE, 0, 0);
    }

    public static MemorySegment find(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    /** Calls any C function of up to six integers or pointers. The conventions let it ignore what it does not declare. */
    public static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(function, a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
