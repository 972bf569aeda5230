package org.mocknccl.ptx.compile;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.mocknccl.ptx.emit.InstructionSet;
import org.mocknccl.ptx.emit.Jvm;
import org.mocknccl.ptx.emit.MethodContext;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.ActiveThreads;
import org.mocknccl.ptx.runtime.Columns;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.runtime.Step;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/** Writes the body of one {@link Step#run}: a loop that reads a thread's inputs, computes, and writes its outputs. */
final class StepWriter implements MethodContext {
    // These two parameters are read before any instruction uses the scratch slot, which they share.
    private static final int COLUMNS_SLOT = 2;
    private static final int ACTIVE_SLOT = 3;

    private static final int INDEX_SLOT = FIRST_FREE_SLOT;
    private static final int END_SLOT = INDEX_SLOT + 1;
    private static final int MASK_SLOT = INDEX_SLOT + 2;
    private static final int UNIFORMS_SLOT = INDEX_SLOT + 3;

    private final CodeBuilder code;
    private final StepSource source;
    private final Image image;
    private final Map<Integer, Integer> slotByRegister = new HashMap<>();
    private final Map<Integer, Integer> slotByColumn = new HashMap<>();
    private int freeSlot = UNIFORMS_SLOT + 1;

    StepWriter(CodeBuilder code, StepSource source, Image image) {
        this.code = code;
        this.source = source;
        this.image = image;
    }

    void write() {
        field(COLUMNS_SLOT, Columns.class, "uniforms", long[].class).astore(UNIFORMS_SLOT);
        findColumns(source.inputs());
        findColumns(source.outputs());
        readInputs(true);
        if (source.threads() == StepSource.Threads.ONE_FOR_ALL) {
            writeBody();
        } else {
            writeLoop();
        }
        code.return_();
    }

    @Override
    public void load(Operand.Register register) {
        code.loadLocal(kindOf(register), slotOf(register));
    }

    @Override
    public void store(Operand.Register register) {
        code.storeLocal(kindOf(register), slotOf(register));
    }

    @Override
    public boolean avoidsBranches() {
        return source.threads() != StepSource.Threads.EACH_ACTIVE;
    }

    @Override
    public void leave() {
        throw new IllegalStateException("a step has no control flow");
    }

    @Override
    public Label labelOf(Operand.Target target) {
        throw new IllegalStateException("a step has no control flow");
    }

    private void writeLoop() {
        Label head = code.newLabel();
        Label next = code.newLabel();
        Label end = code.newLabel();
        field(ACTIVE_SLOT, ActiveThreads.class, "first", int.class).istore(INDEX_SLOT);
        field(ACTIVE_SLOT, ActiveThreads.class, "end", int.class).istore(END_SLOT);
        field(ACTIVE_SLOT, ActiveThreads.class, "mask", int[].class).astore(MASK_SLOT);
        // HotSpot cannot enter compiled code in a loop while the stack holds a value, and so compiles the step only
        // once.
        code.iconst_0();
        code.labelBinding(head).iload(INDEX_SLOT).iload(END_SLOT).if_icmpge(end);
        if (source.threads() == StepSource.Threads.EACH_ACTIVE) {
            code.aload(MASK_SLOT).iload(INDEX_SLOT).iaload().ifeq(next);
            Jvm.call(code.aload(THREAD_SLOT).iload(INDEX_SLOT), GpuThread.class, "standFor");
        }
        readInputs(false);
        writeBody();
        code.labelBinding(next)
                .iinc(INDEX_SLOT, 1)
                .goto_(head)
                .labelBinding(end)
                .pop();
    }

    private void writeBody() {
        for (Instruction instruction : source.instructions()) {
            InstructionSet.emit(code, instruction, this, image);
        }
        for (Map.Entry<Operand.Register, Location> output : source.outputs().entrySet()) {
            TypeKind element = element(output.getValue());
            load(output.getKey());
            code.conversion(kindOf(output.getKey()), element).arrayStore(element);
        }
    }

    private void findColumns(Map<Operand.Register, Location> registers) {
        for (Location column : registers.values()) {
            if (!column.uniform() && slotByColumn.putIfAbsent(column.index(), freeSlot) == null) {
                field(
                        COLUMNS_SLOT,
                        Columns.class,
                        column.wide() ? "longs" : "ints",
                        column.wide() ? long[][].class : int[][].class);
                code.loadConstant(column.index()).aaload().astore(freeSlot++);
            }
        }
    }

    private void readInputs(boolean uniforms) {
        for (Map.Entry<Operand.Register, Location> input : source.inputs().entrySet()) {
            if (input.getValue().uniform() == uniforms) {
                TypeKind element = element(input.getValue());
                code.arrayLoad(element).conversion(element, kindOf(input.getKey()));
                store(input.getKey());
            }
        }
    }

    /** Pushes the array and the index of a location, and gives the kind of its elements. */
    private TypeKind element(Location location) {
        if (location.uniform()) {
            code.aload(UNIFORMS_SLOT).loadConstant(location.index());
        } else {
            code.aload(Objects.requireNonNull(slotByColumn.get(location.index())))
                    .iload(INDEX_SLOT);
        }
        return location.uniform() || location.wide() ? TypeKind.LONG : TypeKind.INT;
    }

    private CodeBuilder field(int ownerSlot, Class<?> owner, String name, Class<?> type) {
        return code.aload(ownerSlot).getfield(Jvm.describe(owner), name, Jvm.describe(type));
    }

    private int slotOf(Operand.Register register) {
        if (slotByRegister.putIfAbsent(register.id(), freeSlot) == null) {
            freeSlot += kindOf(register).slotSize();
        }
        return Objects.requireNonNull(slotByRegister.get(register.id()));
    }

    private static TypeKind kindOf(Operand.Register register) {
        return register.type().isWide() ? TypeKind.LONG : TypeKind.INT;
    }
}
