package org.mocknccl.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Entropy;

/**
 * Each side proves that it holds the {@link Key}. The caller proves first, so a stranger learns nothing.
 *
 * <pre>
 * listener: magic (8), version (4), nonce (16)
 * caller:   magic (8), version (4), nonce (16), key id (8), proof (32)
 * listener: verdict (1), proof (32)
 * </pre>
 *
 * The magic and the version keep their place in every release, so that any two can tell that they differ. A caller
 * greets a listener of another version before it hangs up, so that both can say so.
 */
abstract class Handshake extends Handler {
    static final int VERSION = 2;

    static final long MAGIC = 0x6d6f636b6e63636cL;
    static final int NONCE_BYTES = 16;
    private static final int PREFIX_BYTES = 12;
    static final byte CALLER = 'C';
    static final byte LISTENER = 'L';
    private static final byte ACCEPTED = 0;
    static final byte UNKNOWN_SERVICE = 1;
    private static final byte WRONG_SECRET = 2;

    final byte[] nonce = Entropy.bytes(NONCE_BYTES);

    private Handshake() {}

    final ByteBuf greeting(ChannelHandlerContext context) {
        return context.alloc().buffer().writeLong(MAGIC).writeInt(VERSION).writeBytes(nonce);
    }

    private static byte[] challenge(byte[] listenerNonce, byte[] callerNonce) {
        return ByteBuffer.allocate(2 * NONCE_BYTES)
                .put(listenerNonce)
                .put(callerNonce)
                .array();
    }

    private static byte[] take(ByteBuf in, int count) {
        byte[] bytes = new byte[count];
        in.readBytes(bytes);
        return bytes;
    }

    private static String speaks(int version) {
        return "speaks mocknccl protocol version " + version + " and this process version " + VERSION
                + "; use one mocknccl release on all ranks";
    }

    private static void drop(ChannelHandlerContext context, ByteBuf in) {
        in.skipBytes(in.readableBytes());
        var _ = context.close();
    }

    static final class Server extends Handshake {
        private final Switchboard switchboard;
        private final Consumer<Receiver> accepted;

        Server(Switchboard switchboard, Consumer<Receiver> accepted) {
            this.switchboard = switchboard;
            this.accepted = accepted;
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            var _ = context.writeAndFlush(greeting(context));
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            if (in.readableBytes() < PREFIX_BYTES) {
                return;
            }
            if (in.getLong(in.readerIndex()) != MAGIC) {
                drop(context, in);
                return;
            }
            int version = in.getInt(in.readerIndex() + Long.BYTES);
            if (version != VERSION) {
                // Anyone can claim this, so it fails nothing, and one line stands for all such callers.
                switchboard.explain(
                        "another protocol version",
                        "turned away a caller from " + caller(context) + ": it " + speaks(version));
                drop(context, in);
                return;
            }
            if (in.readableBytes() < PREFIX_BYTES + NONCE_BYTES + Long.BYTES + Key.PROOF_BYTES) {
                return;
            }
            byte[] challenge = challenge(nonce, take(in.skipBytes(PREFIX_BYTES), NONCE_BYTES));
            long id = in.readLong();
            byte[] proof = take(in, Key.PROOF_BYTES);
            Key key = switchboard.keyOf(id);
            boolean proved = key != null && MessageDigest.isEqual(proof, key.prove(CALLER, challenge));
            Receiver receiver = proved ? switchboard.newReceiver(id) : null;
            ByteBuf verdict = context.alloc().buffer();
            if (key == null || receiver == null) {
                verdict.writeByte(key == null || proved ? UNKNOWN_SERVICE : WRONG_SECRET);
                var _ = context.writeAndFlush(verdict.writeZero(Key.PROOF_BYTES));
                drop(context, in);
                return;
            }
            // The receiver is told first, so that it knows of every connection that a caller holds open.
            accepted.accept(receiver);
            var _ = context.writeAndFlush(verdict.writeByte(ACCEPTED).writeBytes(key.prove(LISTENER, challenge)));
            context.pipeline().remove(this);
        }

        private static String caller(ChannelHandlerContext context) {
            return context.channel().remoteAddress() instanceof InetSocketAddress remote
                    ? remote.getAddress().getHostAddress()
                    : "an unknown address";
        }
    }

    static final class Client extends Handshake {
        private final Key key;
        private final CompletableFuture<Connection> result;
        private final Supplier<Connection> accepted;
        private byte @Nullable [] challenge;

        Client(Key key, CompletableFuture<Connection> result, Supplier<Connection> accepted) {
            this.key = key;
            this.result = result;
            this.accepted = accepted;
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            // A caller that gives up cancels the result.
            var _ = result.exceptionally(_ -> {
                var _ = context.close();
                return null;
            });
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            try {
                if (challenge == null) {
                    answerGreeting(context, in);
                } else if (in.readableBytes() > Key.PROOF_BYTES) {
                    checkVerdict(in, challenge);
                    Connection connection = accepted.get();
                    if (!result.complete(connection)) {
                        connection.close();
                    }
                    context.pipeline().remove(this);
                }
            } catch (DialFailure failure) {
                result.completeExceptionally(failure);
                drop(context, in);
            }
        }

        private void answerGreeting(ChannelHandlerContext context, ByteBuf in) throws DialFailure {
            if (in.readableBytes() < PREFIX_BYTES) {
                return;
            }
            if (in.getLong(in.readerIndex()) != MAGIC) {
                throw new DialFailure(DialFailure.Kind.FOREIGN, "another kind of server listens there");
            }
            int version = in.getInt(in.readerIndex() + Long.BYTES);
            if (version != VERSION) {
                var _ = context.writeAndFlush(greeting(context));
                throw new DialFailure(DialFailure.Kind.OTHER_VERSION, "it " + speaks(version));
            }
            if (in.readableBytes() >= PREFIX_BYTES + NONCE_BYTES) {
                challenge = challenge(take(in.skipBytes(PREFIX_BYTES), NONCE_BYTES), nonce);
                var _ = context.writeAndFlush(
                        greeting(context).writeLong(key.id()).writeBytes(key.prove(CALLER, challenge)));
            }
        }

        private void checkVerdict(ByteBuf in, byte[] challenge) throws DialFailure {
            byte verdict = in.readByte();
            if (verdict == UNKNOWN_SERVICE) {
                throw new DialFailure(DialFailure.Kind.UNKNOWN_SERVICE, "it is not expecting this communicator");
            }
            if (!MessageDigest.isEqual(take(in, Key.PROOF_BYTES), key.prove(LISTENER, challenge))) {
                throw new DialFailure(
                        DialFailure.Kind.WRONG_SECRET,
                        "it holds another secret; MOCK_NCCL_TOKEN must be the same on all ranks");
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            result.completeExceptionally(
                    new DialFailure(DialFailure.Kind.UNREACHABLE, "the connection broke: " + cause.getMessage()));
            super.exceptionCaught(context, cause);
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) throws Exception {
            super.channelInactive(context);
            result.completeExceptionally(new DialFailure(DialFailure.Kind.UNREACHABLE, "it closed the connection"));
        }
    }
}
