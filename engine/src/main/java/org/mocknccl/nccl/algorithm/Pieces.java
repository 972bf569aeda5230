package org.mocknccl.nccl.algorithm;

import java.util.List;
import org.mocknccl.cuda.memory.BulkMemory;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.nccl.reduce.Reducer;
import org.mocknccl.nccl.reduce.Reduction;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Host;

/**
 * The payload of a {@link DirectCall}, cut into pieces that threads can move in any order. Each input is read from memory
 * once and each output is written once. A block's inputs are all read before its outputs are written, as a call in place
 * needs, and they are reduced in rank order, which gives the bits of a {@link Chain}.
 */
final class Pieces {
    static final long SCRATCH_BYTES = Reduction.BLOCK_BYTES;

    private static final long PIECE_BYTES = 256 << 10;

    /** One party's side. A send has only the first address, and a receive only the second. */
    record Buffers(Signature call, int ranks, long sendAddress, long recvAddress, Reducer reducer) {}

    private final List<Buffers> parties;
    private final Host host;
    private final Collective collective;
    private final int root;
    private final long bytes;
    private final long piecesOfShare;
    private final boolean bypassesCaches;
    private final Reduction reduction;

    Pieces(List<Buffers> parties, Host host) {
        this.parties = parties;
        this.host = host;
        Signature call = parties.getFirst().call();
        int ranks = parties.getFirst().ranks();
        collective = call.collective();
        root = call.root();
        bytes = call.bytes();
        piecesOfShare = Math.ceilDiv(bytes, PIECE_BYTES);
        bypassesCaches = call.sizeBytes(ranks) >= BulkMemory.UNCACHED_BYTES / ranks;
        var reducers = new Reducer[parties.size()];
        long[] inputs = new long[parties.size()];
        for (int place = 0; place < inputs.length; place++) {
            reducers[place] = parties.get(place).reducer();
            inputs[place] = parties.get(place).sendAddress();
        }
        reduction = new Reduction(reducers, inputs);
    }

    long count() {
        boolean hasShares = collective == Collective.ALL_GATHER || collective == Collective.REDUCE_SCATTER;
        return piecesOfShare * (hasShares ? parties.size() : 1);
    }

    void move(long piece, long scratch) {
        int share = (int) (piece / piecesOfShare);
        long shareOffset = share * bytes;
        long offset = piece % piecesOfShare * PIECE_BYTES;
        int count = (int) Math.min(PIECE_BYTES, bytes - offset);
        switch (collective) {
            case ALL_REDUCE -> reduce(parties, 0, offset, count, scratch);
            case REDUCE -> reduce(List.of(parties.get(root)), 0, offset, count, scratch);
            case REDUCE_SCATTER -> reduce(List.of(parties.get(share)), shareOffset, offset, count, scratch);
            case BROADCAST -> spread(parties.get(root).sendAddress() + offset, offset, count);
            case ALL_GATHER -> spread(parties.get(share).sendAddress() + offset, shareOffset + offset, count);
            case SEND, RECV, ALL_TO_ALL, GATHER, SCATTER ->
                store(
                        parties.getFirst().sendAddress() + offset,
                        parties.getLast().recvAddress() + offset,
                        count);
        }
    }

    private void reduce(List<Buffers> keepers, long shareOffset, long offset, int count, long scratch) {
        reduction.reduce(shareOffset + offset, count, scratch, (inputOffset, blockBytes) -> {
            for (Buffers keeper : keepers) {
                storeResult(scratch, keeper, inputOffset, inputOffset - shareOffset, blockBytes);
            }
        });
    }

    private void spread(long source, long outputOffset, int count) {
        for (long done = 0; done < count; done += Reduction.BLOCK_BYTES) {
            long blockBytes = Math.min(Reduction.BLOCK_BYTES, count - done);
            for (Buffers party : parties) {
                store(source + done, party.recvAddress() + outputOffset + done, blockBytes);
            }
        }
    }

    /** An output that has just been read as an input is in the cache, and is quickest to write there. */
    private void storeResult(long scratch, Buffers party, long inputOffset, long outputOffset, long count) {
        long output = party.recvAddress() + outputOffset;
        if (output == party.sendAddress() + inputOffset) {
            AddressSpace.copy(scratch, output, count);
        } else {
            store(scratch, output, count);
        }
    }

    private void store(long from, long to, long count) {
        if (bypassesCaches && Math.abs(from - to) >= count) {
            host.copyPastCaches(from, to, count);
        } else {
            AddressSpace.copy(from, to, count);
        }
    }
}
