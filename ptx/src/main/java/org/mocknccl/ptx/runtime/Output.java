package org.mocknccl.ptx.runtime;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.mocknccl.ptx.contract.Progress;
import org.mocknccl.ptx.contract.Range;

/** The bytes that a launch has written. They stay the program's, so checksums tell whether they are still there. */
final class Output {
    /** A piece is still in the cache when its checksum is taken. */
    private static final int PIECE_BYTES = 256 << 10;

    final Range range;
    private final long[] checksums;

    Output(Range range, Executor helpers, Progress progress) {
        this.range = range;
        checksums = new long[Math.toIntExact(Math.ceilDiv(range.sizeBytes(), PIECE_BYTES))];
        var _ = holdsForEachPiece(helpers, progress, piece -> {
            checksums[piece] = checksum(pieceOf(range.address(), piece));
            return true;
        });
    }

    /** Tells whether the target now holds what the launch wrote. If not, it may hold anything. */
    boolean copyTo(long target, Executor helpers, Progress progress) {
        return holdsForEachPiece(
                helpers,
                progress,
                piece ->
                        checksums[piece] == checksum(pieceOf(target, piece).copyFrom(pieceOf(range.address(), piece))));
    }

    private boolean holdsForEachPiece(Executor helpers, Progress progress, IntPredicate test) {
        var workers = new Workers(checksums.length);
        var holds = new AtomicBoolean(true);
        workers.runOnAllCores(helpers, () -> {
            for (long piece = workers.take(); piece != Workers.NO_TASK && holds.get(); piece = workers.take()) {
                if (!test.test((int) piece)) {
                    holds.set(false);
                }
                progress.advance();
            }
        });
        workers.throwFailure();
        return holds.get();
    }

    private MemorySegment pieceOf(long address, int piece) {
        long offsetBytes = (long) piece * PIECE_BYTES;
        return Memory.ALL.asSlice(address + offsetBytes, Math.min(PIECE_BYTES, range.sizeBytes() - offsetBytes));
    }

    /** The two polynomials differ, so together they make 64 bits. The processor has instructions for both. */
    private static long checksum(MemorySegment piece) {
        ByteBuffer bytes = piece.asByteBuffer();
        var high = new CRC32();
        var low = new CRC32C();
        high.update(bytes);
        low.update(bytes.rewind());
        return high.getValue() << Integer.SIZE | low.getValue();
    }
}
