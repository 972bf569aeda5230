package org.mocknccl.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.IoEventLoop;
import io.netty.channel.nio.AbstractNioChannel;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Doorbell;

/**
 * A connection over a socket. Each frame is a length (4), a kind (1) and a lane (1), then a message, payload bytes or a
 * credit. Payloads and credits are handed over on the event loop, without the detour that messages take.
 */
final class TcpConnection extends Handler implements Connection {
    static final int MAX_DATA_BYTES = 256 << 10;
    static final int HEADER_BYTES = 6;

    /** Holds the roster of the largest communicator. */
    static final int MAX_MESSAGE_BYTES = 16 << 20;

    /** The total consumed, and the reply. */
    private static final int CREDIT_BYTES = 2 * Long.BYTES;

    private static final byte MESSAGE = 0;
    private static final byte DATA = 1;
    private static final byte CREDIT = 2;

    /** A receiver that also takes payloads. These methods run on the event loop, and throw to close the connection. */
    interface DataReceiver extends Receiver {
        /** Payloads arrive in pieces of any size. */
        void onData(Lane lane, MemorySegment bytes) throws ProtocolException;

        void onCredit(Lane lane, long consumedBytes, long reply) throws ProtocolException;
    }

    private final Channel channel;
    private final Switchboard switchboard;
    private final Receiver receiver;
    private Lane dataLane = Lane.P2P;
    private int dataBytesLeft;

    TcpConnection(Channel channel, Switchboard switchboard, Receiver receiver) {
        this.channel = channel;
        this.switchboard = switchboard;
        this.receiver = receiver;
    }

    Connection install() {
        channel.pipeline().addLast(this);
        switchboard.execute(() -> receiver.onOpen(this));
        return this;
    }

    @Override
    public void send(Message message) {
        var bytes = new ByteArrayOutputStream();
        try {
            message.write(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ByteBuf frame = Tcp.ALLOCATOR.directBuffer(HEADER_BYTES + bytes.size());
        frame.writeInt(bytes.size()).writeByte(MESSAGE).writeByte(0).writeBytes(bytes.toByteArray());
        var _ = channel.writeAndFlush(frame);
    }

    /** @param frame has the payload after room for the header */
    ChannelFuture sendData(Lane lane, ByteBuf frame, int payloadBytes) {
        frame.writeInt(payloadBytes).writeByte(DATA).writeByte(lane.code());
        return channel.writeAndFlush(frame.writerIndex(HEADER_BYTES + payloadBytes));
    }

    void sendCredit(Lane lane, long consumedBytes, long reply) {
        ByteBuf frame = Tcp.ALLOCATOR.directBuffer(HEADER_BYTES + CREDIT_BYTES);
        frame.writeInt(CREDIT_BYTES).writeByte(CREDIT).writeByte(lane.code());
        frame.writeLong(consumedBytes).writeLong(reply);
        var _ = channel.writeAndFlush(frame);
    }

    /**
     * Takes the socket away from Netty, and ends this connection without a call to its receiver.
     *
     * @param lastWord is sent first, in the same turn of the loop, so that no answer to it can be taken for a frame
     */
    BareSocket detach(@Nullable Message lastWord, Doorbell bell, Runnable onEnd) {
        var socket = new BareSocket(
                (SocketChannel) ((AbstractNioChannel.NioUnsafe) channel.unsafe()).ch(),
                (IoEventLoop) channel.eventLoop(),
                bell,
                onEnd);
        channel.eventLoop().execute(() -> {
            channel.config().setAutoRead(false);
            if (channel.pipeline().context(this) != null) {
                channel.pipeline().remove(this);
            }
            if (lastWord != null) {
                send(lastWord);
            }
            var _ = channel.deregister().addListener(_ -> socket.register());
        });
        return socket;
    }

    @Override
    public void close() {
        var _ = channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        try {
            if (dataBytesLeft > 0) {
                int count = Math.min(dataBytesLeft, in.readableBytes());
                dataReceiver().onData(dataLane, MemorySegment.ofBuffer(in.nioBuffer(in.readerIndex(), count)));
                in.skipBytes(count);
                dataBytesLeft -= count;
            } else if (in.readableBytes() >= HEADER_BYTES) {
                decodeFrame(in);
            }
        } catch (IOException | RuntimeException malformed) {
            switchboard.explain("closed the connection with " + channel.remoteAddress() + ": " + malformed);
            in.skipBytes(in.readableBytes());
            var _ = context.close();
        }
    }

    private void decodeFrame(ByteBuf in) throws IOException {
        int length = in.getInt(in.readerIndex());
        byte kind = in.getByte(in.readerIndex() + 4);
        Lane lane = Lane.of(in.getByte(in.readerIndex() + 5));
        if (length <= 0 || length > (kind == MESSAGE ? MAX_MESSAGE_BYTES : MAX_DATA_BYTES)) {
            throw new ProtocolException("a frame of " + length + " bytes");
        }
        if (kind == DATA) {
            in.skipBytes(HEADER_BYTES);
            dataLane = lane;
            dataBytesLeft = length;
        } else if (in.readableBytes() >= HEADER_BYTES + length) {
            var body = new ByteBufInputStream(in.skipBytes(HEADER_BYTES).readSlice(length));
            switch (kind) {
                case CREDIT -> dataReceiver().onCredit(lane, body.readLong(), body.readLong());
                case MESSAGE -> {
                    Message message = receiver.read(body.readUnsignedByte(), body);
                    switchboard.execute(() -> receiver.onMessage(this, message));
                }
                default -> throw new ProtocolException("a frame of kind " + kind);
            }
        }
    }

    private DataReceiver dataReceiver() throws ProtocolException {
        if (receiver instanceof DataReceiver data) {
            return data;
        }
        throw new ProtocolException("payload on a connection that carries none");
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
        super.channelInactive(context);
        switchboard.execute(() -> receiver.onClose(this));
    }
}
