package org.mocknccl.transport;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.mocknccl.os.Entropy;

/**
 * Takes the one message with which a {@link Service} greets its callers, over a plain socket. It is for a command that
 * has no {@link Switchboard}, and would spend longer on loading Netty than on its work.
 */
public final class Inquiry {
    private Inquiry() {}

    /** The timeout holds for each step. */
    public static Message fetch(InetSocketAddress remote, Key key, Message.Decoder decoder, int timeoutMs)
            throws DialFailure {
        try (var socket = new Socket()) {
            socket.connect(remote, timeoutMs);
            socket.setSoTimeout(timeoutMs);
            socket.setTcpNoDelay(true);
            var in = new DataInputStream(socket.getInputStream());
            shakeHands(in, new DataOutputStream(socket.getOutputStream()), key);
            int length = Message.readLength(in, TcpConnection.MAX_MESSAGE_BYTES);
            in.skipNBytes(TcpConnection.HEADER_BYTES - Integer.BYTES);
            var body = new DataInputStream(new ByteArrayInputStream(in.readNBytes(length)));
            return decoder.read(body.readUnsignedByte(), body);
        } catch (EOFException e) {
            throw new DialFailure(DialFailure.Kind.UNREACHABLE, "it closed the connection");
        } catch (ProtocolException e) {
            throw new DialFailure(DialFailure.Kind.FOREIGN, "it sent " + e.getMessage());
        } catch (IOException e) {
            throw new DialFailure(DialFailure.Kind.UNREACHABLE, String.valueOf(e.getMessage()));
        }
    }

    /** The caller's side of {@link Handshake}. */
    private static void shakeHands(DataInputStream in, DataOutputStream out, Key key) throws IOException, DialFailure {
        if (in.readLong() != Handshake.MAGIC) {
            throw new DialFailure(DialFailure.Kind.FOREIGN, "another kind of server listens there");
        }
        if (in.readInt() != Handshake.VERSION) {
            throw new DialFailure(DialFailure.Kind.OTHER_VERSION, "it runs another release of mocknccl");
        }
        byte[] nonce = Entropy.bytes(Handshake.NONCE_BYTES);
        byte[] challenge = ByteBuffer.allocate(2 * nonce.length)
                .put(in.readNBytes(nonce.length))
                .put(nonce)
                .array();
        out.writeLong(Handshake.MAGIC);
        out.writeInt(Handshake.VERSION);
        out.write(nonce);
        out.writeLong(key.id());
        out.write(key.prove(Handshake.CALLER, challenge));
        if (in.readByte() == Handshake.UNKNOWN_SERVICE) {
            throw new DialFailure(DialFailure.Kind.UNKNOWN_SERVICE, "it does not offer that");
        }
        if (!MessageDigest.isEqual(in.readNBytes(Key.PROOF_BYTES), key.prove(Handshake.LISTENER, challenge))) {
            throw new DialFailure(DialFailure.Kind.WRONG_SECRET, "it holds another secret");
        }
    }
}
