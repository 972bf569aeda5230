package org.mocknccl.nccl.algorithm;

import org.mocknccl.os.AddressSpace;
import org.mocknccl.status.NcclException;
import org.mocknccl.transport.Lane;

/**
 * A {@link Signature} on its way to a peer, in one unit of a lane. By these ranks find out that they disagree, and when
 * the others are ready. The top two bits of the rank say what becomes of the payload.
 *
 * <pre>
 * 0 signature | 12 rank and 16 time of an {@link Arrival} | 24 {@link Wires#arrivedRealNs}
 * </pre>
 */
public final class Envelopes {
    public static final int BYTES = Lane.UNIT_BYTES;

    /** What a peer has said. */
    enum Heard {
        NOTHING,
        PAYLOAD_FOLLOWS,
        /** See {@link Payloads}. */
        PAYLOAD_WITHHELD,
        /** It stays in the sender's buffer: see {@link DirectCalls}. */
        PAYLOAD_LENT
    }

    private static final int WITHHELD = 1 << 31;
    private static final int LENT = 1 << 30;
    private static final int RANK_OFFSET = Signature.BYTES;
    private static final int READY_OFFSET = 16;
    private static final int ARRIVAL_OFFSET = 24;

    private Envelopes() {}

    static void write(Wires wires, Signature call, Heard payload, Lane lane, long address) {
        call.write(address);
        Arrival arrival = wires.toTell(lane);
        int flag = payload == Heard.PAYLOAD_WITHHELD ? WITHHELD : payload == Heard.PAYLOAD_LENT ? LENT : 0;
        AddressSpace.putInt(address + RANK_OFFSET, arrival.rank() | flag);
        AddressSpace.putLong(address + READY_OFFSET, arrival.readyNs());
        AddressSpace.putLong(address + ARRIVAL_OFFSET, wires.arrivedRealNs());
    }

    /** False if there is no room yet. */
    static boolean send(Wires wires, Signature call, Heard payload, int peer, Lane lane) {
        if (wires.room(peer, lane, BYTES) == 0) {
            return false;
        }
        write(wires, call, payload, lane, wires.claim(peer, lane, BYTES));
        wires.commit(peer, lane, BYTES);
        return true;
    }

    /**
     * Checks what the peer called.
     *
     * @param number of the collective; 0 for a send or receive
     */
    static Heard check(Wires wires, Signature call, int peer, Lane lane, long number) {
        if (wires.peek(peer, lane, BYTES) == 0) {
            return Heard.NOTHING;
        }
        long envelope = wires.address(peer, lane);
        Signature theirs = Signature.read(envelope);
        if (!call.fits(theirs)) {
            throw disagreement(wires.membership(), number, call, peer, theirs);
        }
        wires.hearOfArrival(AddressSpace.getLong(envelope + ARRIVAL_OFFSET));
        int rankWord = AddressSpace.getInt(envelope + RANK_OFFSET);
        wires.hear(lane, new Arrival(rankWord & ~(WITHHELD | LENT), AddressSpace.getLong(envelope + READY_OFFSET)));
        if (lane == Lane.P2P) {
            wires.reply(peer, lane);
        }
        wires.consume(peer, lane, BYTES);
        if ((rankWord & WITHHELD) != 0) {
            return Heard.PAYLOAD_WITHHELD;
        }
        return (rankWord & LENT) == 0 ? Heard.PAYLOAD_FOLLOWS : Heard.PAYLOAD_LENT;
    }

    /** The lower rank comes first, so that both ends word it alike. */
    private static NcclException disagreement(
            Membership membership, long number, Signature own, int peer, Signature theirs) {
        String here = membership.name(membership.rank()) + " called " + own;
        String there = membership.name(peer) + " called " + theirs;
        return NcclException.invalidUsage(
                "ranks disagree" + (number == 0 ? ": " : " at collective number " + number + ": ")
                        + (membership.rank() < peer ? here + ", but " + there : there + ", but " + here));
    }
}
