package org.mocknccl.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Sha256Test {
    @Test
    void agreesWithTheJdkAtEveryLengthOfAFewBlocks() throws NoSuchAlgorithmException {
        var random = new Random(1);
        for (int bytes = 0; bytes <= 5 * Sha256.BLOCK_BYTES; bytes++) {
            byte[] message = new byte[bytes];
            random.nextBytes(message);
            assertThat(Sha256.of(message))
                    .isEqualTo(MessageDigest.getInstance("SHA-256").digest(message));
        }
    }
}
