package org.mocknccl.ptx.emit;

import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Set;
import org.mocknccl.ptx.link.Place;
import org.mocknccl.ptx.runtime.Atomic;
import org.mocknccl.ptx.runtime.Memory;
import org.mocknccl.ptx.runtime.WideAccess;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Space;
import org.mocknccl.ptx.syntax.Type;

/** Loads, stores, atomics and fences. */
final class MemoryInstructions {
    private static final Set<String> SCOPES = Set.of(".cta", ".cluster", ".gpu", ".sys");
    private static final Set<String> CACHE_HINTS =
            Set.of(".weak", ".nc", ".ca", ".cg", ".cs", ".lu", ".cv", ".wb", ".wt");
    private static final String[] ORDERS = {".volatile", ".relaxed", ".acquire", ".release", ".acq_rel"};
    private static final int MAX_ACCESS_BYTES = 32;

    private MemoryInstructions() {}

    static void ld(Emitter e) {
        Type type = e.modifiers.type();
        Space space = e.modifiers.space();
        List<Operand> targets = e.elements(0, lanes(e, type));
        boolean ordered = takeOrderAndHints(e);
        int bytes = targets.size() * type.bytes();
        long parameter = Addresses.offsetIn(e.image, Place.Region.KERNEL_PARAMETERS, Addresses.operand(e, 1), bytes);
        if (parameter < 0) {
            checkAddress(e, 1, space, bytes);
        }
        boolean whole = ordered && mayTear(targets, space);
        if (whole) {
            e.call(WideAccess.class, "begin");
        }
        for (int i = 0; i < targets.size(); i++) {
            if (parameter < 0) {
                laneAddress(e, i, type);
                e.call(Memory.class, "load" + type.bits());
            } else {
                loadParameter(e, (int) parameter + i * type.bytes(), type);
            }
            e.write(targets.get(i), type);
        }
        if (whole) {
            e.call(WideAccess.class, "end");
        } else if (ordered) {
            e.call(VarHandle.class, "acquireFence");
        }
    }

    static void st(Emitter e) {
        Type type = e.modifiers.type();
        List<Operand> sources = e.elements(1, lanes(e, type));
        Space space = e.modifiers.space();
        boolean ordered = takeOrderAndHints(e);
        boolean whole = ordered && mayTear(sources, space);
        checkAddress(e, 0, space, sources.size() * type.bytes());
        if (whole) {
            e.call(WideAccess.class, "begin");
        } else if (ordered) {
            e.call(VarHandle.class, "releaseFence");
        }
        for (int i = 0; i < sources.size(); i++) {
            if (!(sources.get(i) instanceof Operand.Name name && name.name().equals("_"))) {
                laneAddress(e, i, type);
                e.read(sources.get(i), type);
                e.call(Memory.class, "store" + type.bits());
            }
        }
        if (whole) {
            e.call(WideAccess.class, "end");
        }
    }

    /** {@code atom}, and {@code red}, which is the same without a result. */
    static void atom(Emitter e, boolean hasResult) {
        if (hasResult && e.instruction.modifiers().contains(".b128")) {
            atom128(e);
            return;
        }
        Type type = e.modifiers.type();
        Atomic operation = Atomic.valueOf(
                e.modifiers.takeName(".add", ".and", ".or", ".xor", ".min", ".max", ".inc", ".dec", ".exch", ".cas"));
        boolean arithmetic =
                operation == Atomic.ADD || (type != Type.F64 && (operation == Atomic.MIN || operation == Atomic.MAX));
        if (type.bits() < Short.SIZE || type == Type.S16 || (type.isFloat() && !arithmetic)) {
            throw Emitter.unsupported("this operation has no atomic form for " + type);
        }
        e.modifiers.take(".noftz");
        int address = hasResult ? 1 : 0;
        List<Operand> values = e.elements(address + 1, lanes(e, type));
        takeOrderAndHints(e);
        checkAddress(e, address, e.modifiers.space(), values.size() * type.bytes());
        for (int i = 0; i < values.size(); i++) {
            laneAddress(e, i, type);
            e.read(values.get(i), type);
            e.convert(type, Type.B64);
            if (operation == Atomic.CAS) {
                e.readLong(address + 2, type);
            } else {
                e.code.lconst_0();
            }
            e.constant(operation);
            e.constant(type);
            e.call(Atomic.class, "apply");
            e.convert(Type.B64, type);
        }
        // Results are written only now, since a destination may also be a later lane's source.
        for (int i = values.size() - 1; i >= 0; i--) {
            e.write(hasResult ? e.elements(0, values.size()).get(i) : new Operand.Name("_"), type);
        }
    }

    static void fence(Emitter e) {
        e.modifiers.ignoreAll();
        e.ignoreOtherOperands();
        e.call(VarHandle.class, "fullFence");
    }

    /** A cache policy is only ever passed on as a hint. */
    static void createpolicy(Emitter e) {
        e.modifiers.ignoreAll();
        e.ignoreOtherOperands();
        e.code.lconst_0();
        e.write(Type.B64);
    }

    private static void atom128(Emitter e) {
        Type half = e.modifiers.type();
        int halves = lanes(e, half);
        boolean compares = e.modifiers.takeOne(".exch", ".cas") == 1;
        takeOrderAndHints(e);
        checkAddress(e, 1, e.modifiers.space(), halves * half.bytes());
        laneAddress(e, 0, half);
        for (int source = 2; source <= (compares ? 3 : 2); source++) {
            for (Operand operand : e.elements(source, halves)) {
                e.read(operand, half);
            }
        }
        e.thread();
        e.call(WideAccess.class, compares ? "compareAndSwap" : "exchange");
        e.write(e.elements(0, halves).getFirst(), half);
        Jvm.threadField(e.code, "result", long.class);
        e.write(e.elements(0, halves).getLast(), half);
    }

    /** Whether another worker could come between the lanes of an access. */
    private static boolean mayTear(List<Operand> lanes, Space space) {
        return lanes.size() > 1 && (space == Space.GLOBAL || space == Space.GENERIC);
    }

    private static int lanes(Emitter e, Type type) {
        int lanes = e.modifiers.vectorLanes();
        if (type == Type.PRED || lanes * type.bytes() > MAX_ACCESS_BYTES) {
            throw Emitter.invalid("memory has no access of this type");
        }
        return lanes;
    }

    /** Tells whether other threads may observe the order of the access. */
    static boolean takeOrderAndHints(Emitter e) {
        if (e.modifiers.take(".L2::cache_hint")) {
            e.ignoreOtherOperands();
        }
        e.modifiers.ignore(SCOPES);
        e.modifiers.ignore(CACHE_HINTS);
        e.modifiers.ignorePrefixed(".L1::");
        e.modifiers.ignorePrefixed(".L2::");
        e.modifiers.take(".mmio");
        return e.modifiers.takeAny(ORDERS) >= 0;
    }

    private static void checkAddress(Emitter e, int index, Space space, int bytes) {
        if (e.modifiers.take(Flow.PREDICTED) && space != Space.SHARED && space != Space.LOCAL) {
            Addresses.checkPredicted(e, index, bytes);
        } else {
            Addresses.checked(e, index, space, bytes);
            e.code.lstore(MethodContext.SCRATCH_SLOT);
        }
    }

    private static void laneAddress(Emitter e, int lane, Type type) {
        e.code.lload(MethodContext.SCRATCH_SLOT);
        Addresses.add(e, (long) lane * type.bytes());
    }

    private static void loadParameter(Emitter e, int offsetBytes, Type type) {
        Jvm.threadField(e.code, "parameters", long[].class);
        e.code.loadConstant(offsetBytes / Long.BYTES).laload();
        if (offsetBytes % Long.BYTES != 0) {
            e.code.loadConstant(offsetBytes % Long.BYTES * Byte.SIZE).lushr();
        }
        e.convert(Type.B64, type);
    }
}
