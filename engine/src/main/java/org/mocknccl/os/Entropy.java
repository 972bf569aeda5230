package org.mocknccl.os;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Random bytes straight from the kernel; {@code SecureRandom} would cost every process start-up time. */
public final class Entropy {
    private Entropy() {}

    public static byte[] bytes(int count) {
        try (InputStream in = new FileInputStream("/dev/urandom")) {
            byte[] bytes = new byte[count];
            new DataInputStream(in).readFully(bytes);
            return bytes;
        } catch (IOException noDevice) {
            byte[] bytes = new byte[count];
            new java.security.SecureRandom().nextBytes(bytes);
            return bytes;
        }
    }

    public static long nextLong() {
        return ByteBuffer.wrap(bytes(Long.BYTES)).getLong();
    }
}
