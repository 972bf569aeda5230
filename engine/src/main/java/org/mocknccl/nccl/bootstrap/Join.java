package org.mocknccl.nccl.bootstrap;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.mocknccl.model.config.Settings;
import org.mocknccl.model.topology.RealRanks;
import org.mocknccl.transport.Message;

/**
 * A rank's request to the root. Those of one colour get one communicator, ordered by {@code order} and then by seat.
 *
 * @param seat its place among all who take part, from 0 to {@code seats - 1}
 * @param color {@link #NO_COLOR} to take part without joining anything
 *
 * @param patienceNs how much longer it will wait
 * @param ranksOfSeats for messages, where phantoms make the program's numbers differ from the seats; otherwise empty
 */
public record Join(
        int seat,
        int seats,
        int color,
        int order,
        Member member,
        Terms terms,
        long patienceNs,
        List<Integer> ranksOfSeats)
        implements Message {
    public static final int NO_COLOR = -1;
    public static final int MAX_SEATS = Settings.MOST_RANKS;
    static final int TAG = 0;

    /**
     * What all who take part must agree on.
     *
     * @param call the call that forms the communicator, with any arguments that must be the same everywhere */
    public record Terms(int ncclVersion, boolean dataOn, String call) {}

    public Join(int seat, int seats, int color, int order, Member member, Terms terms, long patienceNs) {
        this(seat, seats, color, order, member, terms, patienceNs, List.of());
    }

    /** The same request where only the real ranks take part. */
    public Join among(RealRanks real) {
        List<Integer> ranks =
                IntStream.range(0, real.seats()).mapToObj(real::rankAt).toList();
        return new Join(real.seatOf(seat), real.seats(), color, order, member, terms, patienceNs, ranks);
    }

    Join withPatience(long remainingNs) {
        return new Join(seat, seats, color, order, member, terms, remainingNs, ranksOfSeats);
    }

    int compareOrder(Join other) {
        return order != other.order ? Integer.compare(order, other.order) : Integer.compare(seat, other.seat);
    }

    int rankAt(int other) {
        return other < ranksOfSeats.size() ? ranksOfSeats.get(other) : other;
    }

    static Join read(DataInput in) throws IOException {
        int seat = in.readInt();
        int seats = Message.readLength(in, MAX_SEATS);
        if (seat < 0 || seat >= seats) {
            throw new ProtocolException("seat " + seat + " of " + seats);
        }
        return new Join(
                seat,
                seats,
                in.readInt(),
                in.readInt(),
                Member.read(in),
                new Terms(in.readInt(), in.readBoolean(), in.readUTF()),
                in.readLong(),
                readRanks(in, seats));
    }

    private static List<Integer> readRanks(DataInput in, int seats) throws IOException {
        var ranks = new ArrayList<Integer>();
        for (int left = Message.readLength(in, seats); left > 0; left--) {
            ranks.add(in.readInt());
        }
        return ranks;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeByte(TAG);
        out.writeInt(seat);
        out.writeInt(seats);
        out.writeInt(color);
        out.writeInt(order);
        member.write(out);
        out.writeInt(terms.ncclVersion());
        out.writeBoolean(terms.dataOn());
        out.writeUTF(terms.call());
        out.writeLong(patienceNs);
        out.writeInt(ranksOfSeats.size());
        for (int rank : ranksOfSeats) {
            out.writeInt(rank);
        }
    }
}
