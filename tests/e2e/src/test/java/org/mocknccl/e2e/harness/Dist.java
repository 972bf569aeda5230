package org.mocknccl.e2e.harness;

import java.nio.file.Files;
import java.nio.file.Path;

/** The tree that {@code make} built. Maven runs these tests in {@code tests/e2e}. */
public final class Dist {
    public static final Path REPOSITORY = Path.of("../..").toAbsolutePath().normalize();

    /** Whether it is the tree of {@code make sanitize}, whose C libraries have ASan and UBSan. */
    public static final boolean SANITIZED = Boolean.getBoolean("sanitized");

    public static final Path ROOT = REPOSITORY.resolve(SANITIZED ? "build/sanitize" : "build/dist");
    public static final Path INCLUDE = ROOT.resolve("include");
    public static final Path LIB = ROOT.resolve("lib");
    public static final Path CLOCK_PRELOAD = LIB.resolve("libmocknccl-clock.so");
    public static final Path MOCKNCCL = ROOT.resolve("bin/mocknccl");
    public static final Path MOCK_COLL_PERF = ROOT.resolve("bin/mock-coll-perf");

    static {
        if (!Files.isDirectory(LIB)) {
            throw new IllegalStateException(LIB + " is missing: run make first");
        }
    }

    private Dist() {}
}
