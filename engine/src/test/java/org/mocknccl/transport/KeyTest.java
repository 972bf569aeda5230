package org.mocknccl.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class KeyTest {
    @Test
    void aProofIsTheHmacThatTheJdkComputes() throws Exception {
        var random = new Random(1);
        for (int challengeBytes = 0; challengeBytes < 200; challengeBytes++) {
            var key = new Key(random.nextLong(), random.nextLong(), random.nextLong());
            byte[] challenge = new byte[challengeBytes];
            random.nextBytes(challenge);
            byte[] secret = ByteBuffer.allocate(16)
                    .putLong(key.secretHigh())
                    .putLong(key.secretLow())
                    .array();
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, "HmacSHA256"));
            mac.update((byte) 'C');
            assertThat(key.prove((byte) 'C', challenge)).isEqualTo(mac.doFinal(challenge));
        }
    }
}
