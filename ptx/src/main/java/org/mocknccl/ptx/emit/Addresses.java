package org.mocknccl.ptx.emit;

import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.link.Place;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.runtime.Memory;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Space;
import org.mocknccl.ptx.syntax.Type;

/** Computes and checks addresses. */
final class Addresses {
    private Addresses() {}

    /** Pushes a variable's address in its own state space. */
    static void ofSymbol(Emitter e, Operand.Symbol symbol) {
        Place place = e.image.placeOf(symbol.variable());
        long offset = place.offset() + symbol.offsetBytes();
        switch (place.region()) {
            case SHARED -> e.code.lconst_0();
            case FRAME -> Jvm.threadField(e.code, "frame", long.class);
            case KERNEL_PARAMETERS -> {
                e.thread();
                e.call(GpuThread.class, "parameterAddress");
            }
            case MODULE -> {
                e.thread();
                e.code.loadConstant(place.offset());
                e.call(GpuThread.class, "variable");
                offset = symbol.offsetBytes();
            }
        }
        add(e, offset);
    }

    static void add(Emitter e, long offsetBytes) {
        if (offsetBytes != 0) {
            e.code.loadConstant(offsetBytes).ladd();
        }
    }

    /** Pushes the native address of an access of {@code bytes} bytes, once it is known to be safe. */
    static void checked(Emitter e, int index, Space space, int bytes) {
        Operand.Address address = operand(e, index);
        unchecked(e, index);
        if (offsetIn(e.image, Place.Region.FRAME, address, bytes) >= 0) {
            return;
        }
        Space actual = address.base() instanceof Operand.Symbol symbol
                ? symbol.variable().space()
                : space;
        check(e, actual == Space.SHARED ? "shared" : actual == Space.LOCAL ? "local" : "generic", bytes);
    }

    /**
     * Checks a generic address and leaves it in the scratch slot. This is {@link Memory#generic} written out, so that
     * the JIT can see that the access never misses the cache, however often others do.
     */
    static void checkPredicted(Emitter e, int index, int bytes) {
        Label cached = e.code.newLabel();
        unchecked(e, index);
        e.code.dup2().lstore(MethodContext.SCRATCH_SLOT);
        check(e, "isCached", bytes);
        e.code.ifne(cached).lload(MethodContext.SCRATCH_SLOT);
        check(e, "lookUp", bytes);
        e.code.labelBinding(cached);
    }

    private static void check(Emitter e, String method, int bytes) {
        e.thread();
        e.code.loadConstant(bytes);
        e.site();
        e.call(Memory.class, method);
    }

    static void unchecked(Emitter e, int index) {
        Operand.Address address = operand(e, index);
        if (address.base() instanceof Operand.Register register
                && !register.type().isWide()) {
            // A 32-bit address wraps, and the base alone may well be negative.
            e.read(register, Type.U32);
            e.code.loadConstant((int) address.offsetBytes()).iadd();
            e.convert(Type.U32, Type.U64);
        } else {
            e.read(address.base(), Type.U64);
            add(e, address.offsetBytes());
        }
    }

    /** The offset into {@code region} of an aligned access that lies wholly within a named variable there; else -1. */
    static long offsetIn(Image image, Place.Region region, Operand.Address address, int bytes) {
        if (!(address.base() instanceof Operand.Symbol symbol)) {
            return -1;
        }
        Place place = image.placeOf(symbol.variable());
        long inner = symbol.offsetBytes() + address.offsetBytes();
        boolean inside = place.region() == region
                && inner >= 0
                && inner <= symbol.variable().sizeBytes() - bytes;
        return inside && (place.offset() + inner) % bytes == 0 ? place.offset() + inner : -1;
    }

    static Operand.Address operand(Emitter e, int index) {
        if (e.operand(index) instanceof Operand.Address address) {
            return address;
        }
        throw Emitter.invalid("it needs an address in brackets");
    }

    static void cvta(Emitter e) {
        boolean fromGeneric = e.modifiers.take(".to");
        Space space = e.modifiers.space();
        Type type = e.modifiers.type(Long.SIZE);
        e.read(1, type);
        if (space == Space.SHARED) {
            e.thread();
            e.call(GpuThread.class, "sharedAddress");
            e.op(fromGeneric ? Opcode.LSUB : Opcode.LADD);
        }
        e.write(type);
    }

    static void isspacep(Emitter e) {
        e.read(1, Type.U64);
        e.thread();
        e.call(
                Memory.class,
                switch (e.modifiers.space()) {
                    case SHARED -> "isShared";
                    case LOCAL -> "isLocal";
                    case PARAM -> "isParam";
                    case GLOBAL -> "isGlobal";
                    default -> throw Emitter.unsupported("this state space cannot be told from the others");
                });
        e.write(Type.PRED);
    }
}
