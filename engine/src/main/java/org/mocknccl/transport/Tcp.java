package org.mocknccl.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;
import org.mocknccl.os.Host;
import org.mocknccl.os.Limits;
import org.mocknccl.os.Threads;

/** Netty: one event loop for all of the process's sockets. Construct it on an engine thread. */
final class Tcp implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MS = 5_000;

    /** As long as keepalive takes to find a host that has vanished. */
    private static final long SILENCE_LIMIT_MS = 10_000;

    /** Connections that have proved nothing yet are limited in number and time, so they cannot use up descriptors. */
    private static final int MAX_STRANGERS = 128;

    private static final long STRANGER_TIMEOUT_S = 30;
    private static final long ACCEPT_PAUSE_S = 1;

    static {
        SilentLogger.install();
    }

    /** One arena of 1 MiB chunks and no thread caches: the default would size itself for a server. */
    static final ByteBufAllocator ALLOCATOR = new PooledByteBufAllocator(true, 0, 1, 8192, 7, 0, 0, false);

    private final Switchboard switchboard;
    private final Host host;
    private final EventLoopGroup loop =
            new MultiThreadIoEventLoopGroup(1, Threads.factory("tcp"), NioIoHandler.newFactory());
    private final SequencedSet<Channel> strangers = new LinkedHashSet<>();

    Tcp(Switchboard switchboard, Host host) {
        openEveryJar();
        this.switchboard = switchboard;
        this.host = host;
        // Keepalive runs on idle connections only. With data unacknowledged, the kernel would retry for a quarter of an
        // hour.
        var _ = loop.scheduleWithFixedDelay(() -> host.endSilentSockets(SILENCE_LIMIT_MS), 0, 1, TimeUnit.SECONDS);
    }

    Switchboard.Listener listen(InetSocketAddress local) throws IOException {
        CompletableFuture<NioServerSocketChannel> bound = begin(NioServerSocketChannel::new, channel -> {
            channel.config().setReuseAddress(true).setAllocator(ALLOCATOR);
            channel.pipeline().addLast(new Acceptor());
            return channel.bind(local);
        });
        NioServerSocketChannel server;
        try {
            server = bound.join();
        } catch (CompletionException failure) {
            throw new IOException(isOutOfDescriptors(failure) ? Limits.noDescriptors() : answer(failure), failure);
        }
        int port = server.localAddress().getPort();
        host.keepSocketFromChildren(port, 0);
        return new Switchboard.Listener() {
            @Override
            public int port() {
                return port;
            }

            @Override
            public void close() {
                var _ = server.close().awaitUninterruptibly();
                // The socket really closes at the selector's next turn, which a scheduled task has to wait for.
                var _ = loop.schedule(() -> {}, 1, TimeUnit.MILLISECONDS).awaitUninterruptibly();
            }
        };
    }

    CompletableFuture<Connection> dial(InetSocketAddress remote, Key key, Receiver receiver) {
        var result = new CompletableFuture<Connection>();
        var _ = begin(NioSocketChannel::new, channel -> {
                    configure(channel);
                    channel.config().setConnectTimeoutMillis(CONNECT_TIMEOUT_MS);
                    channel.pipeline().addLast(new Handshake.Client(key, result, () -> open(channel, receiver)));
                    return channel.connect(remote);
                })
                .whenComplete((_, error) -> {
                    if (error != null) {
                        result.completeExceptionally(failure(remote, error));
                    }
                });
        return result;
    }

    CompletableFuture<Boolean> refuses(InetSocketAddress remote) {
        return begin(NioSocketChannel::new, channel -> {
                    channel.config().setAllocator(ALLOCATOR).setAutoRead(false);
                    return channel.connect(remote).addListener(ChannelFutureListener.CLOSE);
                })
                .handle((_, error) -> error != null && isRefusal(error));
    }

    /** Makes a channel, and takes its first step on the loop. A channel that fails on the way is closed. */
    private <C extends Channel> CompletableFuture<C> begin(Supplier<C> maker, Function<C, ChannelFuture> firstStep) {
        var begun = new CompletableFuture<C>();
        try {
            C channel = maker.get();
            ChannelFuture registered = loop.register(channel);
            if (registered.cause() != null) {
                // A loop that has ended calls no listener.
                return CompletableFuture.failedFuture(registered.cause());
            }
            var _ = registered.addListener(_ -> {
                try {
                    ChannelFuture step = registered.isSuccess() ? firstStep.apply(channel) : registered;
                    var _ = step.addListener(_ -> end(channel, step.cause(), begun));
                } catch (RuntimeException refused) {
                    end(channel, refused, begun);
                }
            });
        } catch (RuntimeException | LinkageError noSocket) {
            begun.completeExceptionally(noSocket);
        }
        return begun;
    }

    private static <C extends Channel> void end(C channel, @Nullable Throwable failure, CompletableFuture<C> begun) {
        if (failure == null) {
            begun.complete(channel);
        } else {
            begun.completeExceptionally(failure);
            var _ = channel.close();
        }
    }

    /**
     * The JVM opens a jar when it first needs a class that the AOT cache lacks. That is often to report a failure, and the
     * sockets may have taken the last descriptor by then. A search that finds nothing opens them all.
     */
    private static void openEveryJar() {
        var _ = Tcp.class.getResource("absent");
    }

    private static boolean isOutOfDescriptors(Throwable error) {
        return String.valueOf(error.getMessage()).contains("Too many open files")
                || (error.getCause() != null && isOutOfDescriptors(error.getCause()));
    }

    private static DialFailure failure(InetSocketAddress remote, Throwable cause) {
        if (isOutOfDescriptors(cause)) {
            return new DialFailure(DialFailure.Kind.NO_DESCRIPTORS, Limits.noDescriptors());
        }
        return new DialFailure(
                isRefusal(cause) ? DialFailure.Kind.REFUSED : DialFailure.Kind.UNREACHABLE,
                "tried " + Route.describe(remote) + ": " + answer(cause));
    }

    private static boolean isRefusal(Throwable cause) {
        return cause instanceof ConnectException && !(cause instanceof io.netty.channel.ConnectTimeoutException);
    }

    /** The system's own words, without what Netty wraps around them. */
    private static String answer(Throwable error) {
        return error.getCause() == null ? String.valueOf(error.getMessage()) : answer(error.getCause());
    }

    private final class Acceptor extends Handler {
        @Override
        public void channelRead(ChannelHandlerContext context, Object accepted) {
            var channel = (SocketChannel) accepted;
            try {
                configure(channel);
            } catch (RuntimeException gone) {
                channel.unsafe().closeForcibly();
                return;
            }
            admit(channel);
            var _ = loop.register(channel);
        }

        /** A listening socket gets no bytes. */
        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {}

        /** Pauses, since the cause would make the next attempt fail at once. */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (isOutOfDescriptors(cause)) {
                switchboard.explain("cannot accept a peer: " + Limits.noDescriptors());
            }
            var config = context.channel().config();
            if (config.isAutoRead()) {
                config.setAutoRead(false);
                var _ = loop.schedule(() -> config.setAutoRead(true), ACCEPT_PAUSE_S, TimeUnit.SECONDS);
            }
        }
    }

    private void admit(SocketChannel channel) {
        if (strangers.size() >= MAX_STRANGERS) {
            var _ = strangers.removeFirst().close();
        }
        strangers.add(channel);
        Future<?> deadline = loop.schedule(
                () -> {
                    var _ = channel.close();
                },
                STRANGER_TIMEOUT_S,
                TimeUnit.SECONDS);
        Runnable known = () -> {
            deadline.cancel(false);
            strangers.remove(channel);
        };
        var _ = channel.closeFuture().addListener(_ -> known.run());
        channel.pipeline().addLast(new Handshake.Server(switchboard, receiver -> {
            known.run();
            open(channel, receiver);
        }));
    }

    private Connection open(SocketChannel channel, Receiver receiver) {
        host.keepSocketFromChildren(
                channel.localAddress().getPort(), channel.remoteAddress().getPort());
        return new TcpConnection(channel, switchboard, receiver).install();
    }

    private static void configure(SocketChannel channel) {
        var config = channel.config();
        config.setAllocator(ALLOCATOR);
        config.setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 2048, TcpConnection.MAX_DATA_BYTES));
        config.setTcpNoDelay(true);
        // A failed write must not discard what the peer sent before it left.
        config.setAutoClose(false);
        // Finds a host that vanished. The kernel of a peer that is merely stopped or slow goes on answering.
        config.setKeepAlive(true);
        config.setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), 2);
        config.setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL), 1);
        config.setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT), 8);
    }

    @Override
    public void close() {
        var _ = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
