package org.mocknccl.transport;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.ProtocolException;
import org.mocknccl.status.NcclResult;

/** Something that one end of a {@link Connection} tells the other. Within a process it travels as it is. */
public interface Message {
    /** Writes a tag byte first, by which the other end's {@link Decoder} knows it. */
    void write(DataOutput out) throws IOException;

    interface Decoder {
        /** Throws for anything malformed, which closes the connection. */
        Message read(int tag, DataInput in) throws IOException;
    }

    /** Reads the length of a list, refusing one that no sound peer would send. */
    static int readLength(DataInput in, int limit) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > limit) {
            throw new ProtocolException("a list of " + length + " entries, where the limit is " + limit);
        }
        return length;
    }

    /** Reads the code of a result that is not success. */
    static NcclResult readFailure(DataInput in) throws IOException {
        int code = in.readUnsignedByte();
        if (code == NcclResult.SUCCESS.code() || code >= NcclResult.values().length) {
            throw new ProtocolException("a failure with result " + code);
        }
        return NcclResult.of(code);
    }
}
