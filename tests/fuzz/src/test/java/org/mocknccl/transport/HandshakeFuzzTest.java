package org.mocknccl.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;

/**
 * Neither side takes bytes for a proof, or says more than its part of the handshake. An input counts as accepted if the
 * listener reads it to the end and gives a verdict.
 */
class HandshakeFuzzTest extends ChannelTarget {
    private static final Key KEY = new Key(7, 8, 9);
    private static final int GREETING_BYTES = 28;
    private static final int ANSWER_BYTES = 68;
    private static final int VERDICT_BYTES = 33;

    @BeforeAll
    void registerService() {
        switchboard.register(KEY, () -> idle(Receiver.class));
    }

    @Override
    protected List<byte[]> seeds() {
        return List.of(ByteBuffer.allocate(ANSWER_BYTES)
                .put("mocknccl".getBytes(StandardCharsets.US_ASCII))
                .putInt(Handshake.VERSION)
                .putLong(GREETING_BYTES, KEY.id())
                .array());
    }

    @Override
    protected boolean accepts(byte[] input) {
        int pieceBytes = 1 + Math.floorMod(Arrays.hashCode(input), ANSWER_BYTES);

        var dialled = new CompletableFuture<Connection>();
        var caller = new EmbeddedChannel(new Handshake.Client(KEY, dialled, () -> idle(Connection.class)));
        assertThat(survives(caller, input, pieceBytes) && input.length >= GREETING_BYTES + VERDICT_BYTES)
                .isFalse();
        assertThat(dialled.exceptionNow()).isInstanceOf(DialFailure.class);
        assertThat(sentBytes(caller)).isIn(0, GREETING_BYTES, ANSWER_BYTES);

        var admitted = new CompletableFuture<Receiver>();
        var listener = new EmbeddedChannel(new Handshake.Server(switchboard, admitted::complete));
        assertThat(survives(listener, input, pieceBytes) && input.length >= ANSWER_BYTES)
                .isFalse();
        assertThat(admitted).isNotDone();
        int sentBytes = sentBytes(listener);
        assertThat(sentBytes).isIn(GREETING_BYTES, GREETING_BYTES + VERDICT_BYTES);
        return sentBytes > GREETING_BYTES;
    }

    private static int sentBytes(EmbeddedChannel channel) {
        int bytes = 0;
        for (ByteBuf sent = channel.readOutbound(); sent != null; sent = channel.readOutbound()) {
            bytes += sent.readableBytes();
            sent.release();
        }
        return bytes;
    }
}
