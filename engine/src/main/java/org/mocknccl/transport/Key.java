package org.mocknccl.transport;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.mocknccl.os.Entropy;

/** Names a {@link Service} and admits to it. The id travels in the open; of the secret only proof does. */
public record Key(long id, long secretHigh, long secretLow) {
    public static final int BYTES = 24;
    static final int PROOF_BYTES = 32;

    private static final int BLOCK_BYTES = 64;
    private static final long INNER_PAD = 0x3636363636363636L;
    private static final long OUTER_PAD = 0x5c5c5c5c5c5c5c5cL;

    public static Key random() {
        return read(ByteBuffer.wrap(Entropy.bytes(BYTES)));
    }

    /** The same in every process that has this token. The id does not depend on it, so a wrong token is told as such. */
    public static Key ofToken(long id, String token) {
        Key derived = new Key(id, 0, 0).derive(token);
        return new Key(id, derived.secretHigh, derived.secretLow);
    }

    /** A key that all holders of this one can work out alike. */
    public Key derive(String purpose) {
        return read(ByteBuffer.wrap(prove((byte) 'K', purpose.getBytes(StandardCharsets.UTF_8))));
    }

    boolean admits(Key other) {
        return id == other.id && secretHigh == other.secretHigh && secretLow == other.secretLow;
    }

    /** HMAC-SHA256 of the role and the challenge, as in RFC 2104. Loading {@code Mac} would be a tenth of a rank's start. */
    byte[] prove(byte role, byte[] challenge) {
        MessageDigest sha256;
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java runtime has SHA-256", e);
        }
        sha256.update(paddedSecret(INNER_PAD));
        sha256.update(role);
        byte[] inner = sha256.digest(challenge);
        sha256.update(paddedSecret(OUTER_PAD));
        return sha256.digest(inner);
    }

    private byte[] paddedSecret(long pad) {
        ByteBuffer block =
                ByteBuffer.allocate(BLOCK_BYTES).putLong(secretHigh ^ pad).putLong(secretLow ^ pad);
        while (block.hasRemaining()) {
            block.putLong(pad);
        }
        return block.array();
    }

    public static Key read(ByteBuffer in) {
        return new Key(in.getLong(), in.getLong(), in.getLong());
    }

    public static Key read(DataInput in) throws IOException {
        return new Key(in.readLong(), in.readLong(), in.readLong());
    }

    public void write(ByteBuffer out) {
        out.putLong(id).putLong(secretHigh).putLong(secretLow);
    }

    public void write(DataOutput out) throws IOException {
        out.writeLong(id);
        out.writeLong(secretHigh);
        out.writeLong(secretLow);
    }

    @Override
    public String toString() {
        return "0x" + Long.toHexString(id);
    }
}
