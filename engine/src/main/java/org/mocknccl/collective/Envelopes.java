package org.mocknccl.collective;

import org.mocknccl.memory.AddressSpace;
import org.mocknccl.status.NcclException;
import org.mocknccl.transport.Inlet;
import org.mocknccl.transport.Lane;
import org.mocknccl.transport.Outlet;

/** The exchange of {@link Signature}s, by which ranks meet and find out that they disagree. */
final class Envelopes {
    /** The sender's {@link Wires#arrivedRealNs} follows the signature. */
    private static final int ARRIVAL_OFFSET = Signature.BYTES;

    private Envelopes() {}

    /**
     * A dissemination barrier. A rank only speaks in a round once it has agreed with all that it heard before, so
     * whoever gets through knows that every rank made the same call.
     *
     * @param number counts the communicator's collectives from 1
     */
    static Task agree(Signature call, long number, Team team) {
        int ranks = team.ranks();
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(ranks - 1);
        return Task.inOrder(2 * rounds, step -> {
            int distance = 1 << (step / 2);
            return step % 2 == 0
                    ? send(call, (team.rank() + distance) % ranks, Lane.AGREEMENT)
                    : expect(
                            call,
                            (team.rank() - distance + ranks) % ranks,
                            Lane.AGREEMENT,
                            number,
                            step == 2 * rounds - 1);
        });
    }

    static Task send(Signature call, int peer, Lane lane) {
        return wires -> {
            Outlet outlet = wires.writable(peer, lane);
            if (outlet != null) {
                long envelope = outlet.claim(Lane.UNIT_BYTES);
                call.write(envelope);
                AddressSpace.putLong(envelope + ARRIVAL_OFFSET, wires.arrivedRealNs());
                wires.commit(outlet, Lane.UNIT_BYTES);
            }
            return outlet != null;
        };
    }

    /**
     * Checks what the peer called.
     *
     * @param number of the collective; 0 for a send or receive
     * @param last whether hearing from this peer means that the operation has begun
     */
    static Task expect(Signature call, int peer, Lane lane, long number, boolean last) {
        return wires -> {
            Inlet inlet = wires.readable(peer, lane);
            if (inlet == null) {
                return false;
            }
            Signature theirs = Signature.read(inlet.address());
            if (!call.fits(theirs)) {
                throw disagreement(wires.team(), number, call, peer, theirs);
            }
            wires.hearOfArrival(AddressSpace.getLong(inlet.address() + ARRIVAL_OFFSET));
            wires.consume(inlet, Lane.UNIT_BYTES);
            if (last) {
                wires.meet();
            }
            return true;
        };
    }

    /** The lower rank comes first, so that both ends word it alike. */
    private static NcclException disagreement(Team team, long number, Signature own, int peer, Signature theirs) {
        String here = team.name(team.rank()) + " called " + own;
        String there = team.name(peer) + " called " + theirs;
        return NcclException.invalidUsage(
                "ranks disagree" + (number == 0 ? ": " : " at collective number " + number + ": ")
                        + (team.rank() < peer ? here + ", but " + there : there + ", but " + here));
    }
}
