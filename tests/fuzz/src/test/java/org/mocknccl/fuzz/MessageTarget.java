package org.mocknccl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.mocknccl.transport.Message;

/** A decoder throws an {@link IOException}, or gives a message that is the same after it has been sent on. */
public abstract class MessageTarget extends FuzzTarget implements Message.Decoder {

    /** One of each kind. */
    protected abstract List<Message> samples();

    /** Throws if a receiver could not act on the message. */
    protected void checkUsable(Message message) {}

    public static byte[] bytesOf(Message message) throws IOException {
        var bytes = new ByteArrayOutputStream();
        message.write(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    @Test
    void samplesArriveAsTheyWereSent() throws IOException {
        for (Message sample : samples()) {
            assertThat(bytesOf(decode(bytesOf(sample)))).isEqualTo(bytesOf(sample));
        }
    }

    @Override
    protected List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (Message sample : samples()) {
            seeds.add(bytesOf(sample));
        }
        return seeds;
    }

    @Override
    protected boolean accepts(byte[] input) throws IOException {
        Message message;
        try {
            message = decode(input);
        } catch (IOException malformed) {
            return false;
        }
        checkUsable(message);
        byte[] sent = bytesOf(message);
        assertThat(bytesOf(decode(sent))).isEqualTo(sent);
        return true;
    }

    private Message decode(byte[] bytes) throws IOException {
        DataInput in = new DataInputStream(new ByteArrayInputStream(bytes));
        return read(in.readUnsignedByte(), in);
    }
}
