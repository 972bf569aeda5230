package org.mocknccl.nccl.algorithm;

import java.util.ArrayList;
import java.util.List;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.model.topology.RealRanks;
import org.mocknccl.nccl.reduce.RedOp;
import org.mocknccl.nccl.reduce.Reducer;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.transport.Lane;

/**
 * How the ranks meet for a collective: a dissemination barrier of {@link Envelopes}. A rank only speaks in a round once
 * it has agreed with all that it heard before, so whoever gets through knows that every rank made the same call, which
 * was ready last, and whether any withholds its input.
 *
 * <p>The inputs of a small AllReduce travel behind the envelopes (Bruck's all-gather), which saves the two trips along
 * the {@link Chain}. Each rank then reduces them in rank order, and so gets the bits that the chain would give.
 *
 * <p>Each envelope is followed by the real time at which its sender's program issued the call, from which the checker
 * learns the sender's order of communicators, and by the {@link Verdict} so far.
 *
 * <pre>
 * scratch: own envelope | own time | verdict | input of this rank | of the rank below | ... around the ring | a round's bytes as read
 * </pre>
 */
public final class Agreement implements Task {
    /** Of all ranks together. A lane holds two rounds of half of this, and no rank gets further ahead than that. */
    private static final long MAX_INPUT_BYTES = 1024;

    /** What follows each envelope, before any inputs. */
    private static final long TRAILER_BYTES = Long.BYTES + Verdict.BYTES;

    private static final long INPUTS_OFFSET = Envelopes.BYTES + TRAILER_BYTES;
    private static final long RECEIVED_OFFSET = INPUTS_OFFSET + MAX_INPUT_BYTES;

    public static final long SCRATCH_BYTES = RECEIVED_OFFSET + TRAILER_BYTES + MAX_INPUT_BYTES / 2;

    /** This rank's side of the exchange of the times at which a call was issued. */
    public interface IssueTimes {
        long ownRealNs();

        void heard(int peer, long realNs);
    }

    private final Call call;
    private final long number;
    private final Membership membership;
    private final long scratch;
    private final long inputBytes;
    private final IssueTimes issueTimes;
    private boolean withheld;
    private int distance = 1;
    private long sentBytes;
    private boolean checked;
    private long receivedBytes;

    /**
     * @param number counts the communicator's collectives from 1
     * @param withInputs whether this is to be the whole collective; see {@link #canCarry}
     */
    public Agreement(
            Call call,
            long number,
            Membership membership,
            long scratch,
            boolean withInputs,
            boolean withholds,
            IssueTimes issueTimes) {
        withheld = withholds;
        this.issueTimes = issueTimes;
        this.call = call;
        this.number = number;
        this.membership = membership;
        this.scratch = scratch;
        inputBytes = withInputs ? call.signature().bytes() : 0;
        AddressSpace.putLong(scratch + Envelopes.BYTES, issueTimes.ownRealNs());
        AddressSpace.copy(call.sendAddress(), input(0), withholds ? 0 : inputBytes);
    }

    /** Once it is finished, all ranks have the same answer. */
    public boolean isWithheld() {
        return withheld;
    }

    /** The ranks from which this one hears directly. */
    public static List<Integer> heardBy(Membership membership) {
        var peers = new ArrayList<Integer>();
        for (int distance = 1; distance < membership.real().seats(); distance *= 2) {
            peers.add(membership.real().around(membership.rank(), -distance));
        }
        return peers;
    }

    /** PreMulSum is left out, since each rank has a factor of its own. */
    public static boolean canCarry(Signature call, RealRanks real) {
        return call.collective() == Collective.ALL_REDUCE
                && call.op() != RedOp.PRE_MUL_SUM
                && !real.hasPhantoms()
                && real.ranks() > 1
                && call.bytes() * real.ranks() <= MAX_INPUT_BYTES;
    }

    @Override
    public boolean advance(Wires wires) {
        RealRanks real = membership.real();
        for (; distance < real.seats(); distance *= 2) {
            long bytes = Math.min(distance, real.seats() - distance) * inputBytes;
            if (!speak(wires, real.around(membership.rank(), distance), INPUTS_OFFSET + bytes)
                    || !listen(wires, real.around(membership.rank(), -distance), bytes)) {
                return false;
            }
            sentBytes = 0;
            checked = false;
            receivedBytes = 0;
        }
        wires.meet();
        if (inputBytes > 0 && !withheld) {
            reduce();
        }
        return true;
    }

    private boolean speak(Wires wires, int peer, long bytes) {
        if (sentBytes == 0) {
            var payload = withheld ? Envelopes.Heard.PAYLOAD_WITHHELD : Envelopes.Heard.PAYLOAD_FOLLOWS;
            Envelopes.write(wires, call.signature(), payload, Lane.AGREEMENT, scratch);
            wires.verdict().write(scratch + Envelopes.BYTES + Long.BYTES);
        }
        if (sentBytes < bytes) {
            sentBytes += wires.write(peer, Lane.AGREEMENT, scratch + sentBytes, bytes - sentBytes);
        }
        return sentBytes == bytes;
    }

    private boolean listen(Wires wires, int peer, long bytes) {
        if (!checked) {
            Envelopes.Heard heard = Envelopes.check(wires, call.signature(), peer, Lane.AGREEMENT, number);
            if (heard == Envelopes.Heard.NOTHING) {
                return false;
            }
            checked = true;
            withheld |= heard == Envelopes.Heard.PAYLOAD_WITHHELD;
        }
        long received = scratch + RECEIVED_OFFSET;
        receivedBytes +=
                wires.read(peer, Lane.AGREEMENT, received + receivedBytes, TRAILER_BYTES + bytes - receivedBytes);
        if (receivedBytes < TRAILER_BYTES + bytes) {
            return false;
        }
        issueTimes.heard(peer, AddressSpace.getLong(received));
        wires.hearVerdict(received + Long.BYTES);
        AddressSpace.copy(received + TRAILER_BYTES, input(distance), bytes);
        return true;
    }

    private void reduce() {
        int ranks = membership.ranks();
        Reducer reducer = call.reducer(membership);
        long result = call.recvAddress();
        reducer.first(result, input(membership.rank()), inputBytes);
        for (int other = 1; other < ranks; other++) {
            reducer.next(result, result, input((membership.rank() - other + ranks) % ranks), inputBytes);
        }
        reducer.finish(result, inputBytes);
    }

    private long input(int ranksBelow) {
        return scratch + INPUTS_OFFSET + ranksBelow * inputBytes;
    }
}
