package org.mocknccl.bridge;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.mocknccl.bridge.core.Core;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Host;

/** The Java side of {@code core/host.c}, {@code core/python*.c}, {@code core/sockets.c} and {@code core/streaming_copy.c}. */
final class NativeHost implements Host {
    private static final int HOST_NAME_BYTES = 256;
    private static final int PYTHON_LINE_BYTES = 1024;

    /** @param entries each of them ends with a zero */
    private record Environment(String entries, Map<String, String> variables) {
        static Environment parse(String entries) {
            Map<String, String> variables = new HashMap<>();
            for (String entry : entries.split("\0", -1)) {
                int equals = entry.indexOf('=');
                if (equals > 0) {
                    variables.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
                }
            }
            return new Environment(entries, Collections.unmodifiableMap(variables));
        }
    }

    private final MemorySegment environment = Core.function("mocknccl_host_environment");
    private final MemorySegment setDefault = Core.function("mocknccl_host_set_default");
    private final MemorySegment hostName = Core.function("mocknccl_host_name");
    private final MemorySegment threadId = Core.function("mocknccl_host_thread_id");
    private final MemorySegment writeStdout = Core.function("mocknccl_host_write_stdout");
    private final MemorySegment writeStderr = Core.function("mocknccl_host_write_stderr");
    private final MemorySegment copyPastCaches = Core.function("mocknccl_host_copy_past_caches");
    private final MemorySegment returnAddress = Core.function("mocknccl_return_address");
    private final MemorySegment pythonLine = Core.function("mocknccl_python_line");
    private final long pythonLinesEnabled = Core.call(Core.function("mocknccl_python_lines_enabled"));
    private final MemorySegment keepSocket = Core.function("mocknccl_host_keep_socket");
    private final MemorySegment endSilentSockets = Core.function("mocknccl_host_end_silent_sockets");

    /** The engine asks often, and the answer seldom changes. */
    private volatile Environment lastEnvironment = new Environment("", Map.of());

    @Override
    public Map<String, String> environment() {
        String entries = environmentEntries();
        Environment last = lastEnvironment;
        if (!entries.equals(last.entries())) {
            last = Environment.parse(entries);
            lastEnvironment = last;
        }
        return last.variables();
    }

    private String environmentEntries() {
        for (long capacityBytes = 0; ; ) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment entries = arena.allocate(capacityBytes);
                long bytes = Core.call(environment, entries.address(), capacityBytes, 0);
                if (bytes <= capacityBytes) {
                    return new String(entries.asSlice(0, bytes).toArray(JAVA_BYTE), UTF_8);
                }
                capacityBytes = bytes;
            }
        }
    }

    @Override
    public void setEnvironmentDefault(String name, String value) {
        try (Arena arena = Arena.ofConfined()) {
            Core.call(
                    setDefault,
                    arena.allocateFrom(name).address(),
                    arena.allocateFrom(value).address(),
                    0);
        }
    }

    @Override
    public String hostName() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(HOST_NAME_BYTES + 1);
            Core.call(hostName, name.address(), HOST_NAME_BYTES, 0);
            return name.getString(0);
        }
    }

    @Override
    public int threadId() {
        return (int) Core.call(threadId);
    }

    @Override
    public void writeStdout(String text) {
        write(writeStdout, text);
    }

    @Override
    public void writeStderr(String text) {
        write(writeStderr, text);
    }

    @Override
    public void call(long function, long first, long second, long third) {
        Core.call(MemorySegment.ofAddress(function), first, second, third);
    }

    @Override
    public void copyPastCaches(long from, long to, long bytes) {
        Core.call(copyPastCaches, from, to, bytes);
    }

    @Override
    public long returnAddress() {
        return Core.call(returnAddress);
    }

    @Override
    public String pythonLine() {
        if (AddressSpace.getInt(pythonLinesEnabled) == 0) {
            return "";
        }
        try (Arena arena = Arena.ofConfined()) {
            long text = arena.allocate(PYTHON_LINE_BYTES).address();
            return Core.call(pythonLine, text, PYTHON_LINE_BYTES, 0) == 0 ? "" : Core.stringAt(text);
        }
    }

    @Override
    public void withoutPythonLock(Runnable wait) {
        long threadState = Core.call(Core.function("mocknccl_python_unlock"));
        try {
            wait.run();
        } finally {
            Core.call(Core.function("mocknccl_python_lock"), threadState, 0, 0);
        }
    }

    @Override
    public String stderrName() {
        try {
            return String.valueOf(Files.readAttributes(Path.of("/proc/self/fd/2"), BasicFileAttributes.class)
                    .fileKey());
        } catch (IOException closed) {
            return "pid " + ProcessHandle.current().pid();
        }
    }

    @Override
    public void exitAbruptly(int status) {
        Core.call(Core.function("mocknccl_host_exit"), status, 0, 0);
    }

    @Override
    public void keepSocketFromChildren(int localPort, int remotePort) {
        Core.call(keepSocket, localPort, remotePort, 0);
    }

    @Override
    public void endSilentSockets(long limitMs) {
        Core.call(endSilentSockets, limitMs, 0, 0);
    }

    private static void write(MemorySegment function, String text) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocateFrom(text);
            Core.call(function, bytes.address(), bytes.byteSize() - 1, 0);
        }
    }
}
