package org.mocknccl.transport;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Names a {@link Service} and admits to it. The id travels in the open; of the secret only proof does. */
public record Key(long id, long secretHigh, long secretLow) {
    public static final int BYTES = 24;
    static final int PROOF_BYTES = 32;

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

    byte[] prove(byte role, byte[] challenge) {
        byte[] secret =
                ByteBuffer.allocate(16).putLong(secretHigh).putLong(secretLow).array();
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, "HmacSHA256"));
            mac.update(role);
            return mac.doFinal(challenge);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java runtime has HmacSHA256", e);
        }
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
