package org.mocknccl.ptx.compile;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.emit.InstructionSet;
import org.mocknccl.ptx.emit.Jvm;
import org.mocknccl.ptx.emit.MethodContext;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/** Writes the body of one {@link Part#run}: a switch on the entry, the instructions, and the exits to other parts. */
final class PartWriter implements MethodContext {
    private static final int SAVED_SLOT = FIRST_FREE_SLOT;

    /** HotSpot inlines no longer method. */
    private static final int INLINE_LIMIT_BYTES = 325;

    private final CodeBuilder code;
    private final Liveness part;
    private final ControlFlow flow;
    private final SavedRegisters saved;
    private final Image image;
    private final Map<Integer, Integer> slots;
    private final TurnBudgets budgets;
    private final Label start;
    private final Label passTurn;
    private final Label end;

    /** By index into the function's body. One outside this part stands for the exit that leads there. */
    private final Map<Integer, Label> labels = new TreeMap<>();

    PartWriter(CodeBuilder code, Liveness part, SavedRegisters saved, Image image) {
        this.code = code;
        this.part = part;
        this.saved = saved;
        this.image = image;
        start = code.newLabel();
        flow = part.partition.flow;
        passTurn = code.newLabel();
        end = code.newLabel();
        budgets = new TurnBudgets(code, part, SAVED_SLOT + 1);
        slots = part.assignSlots(SAVED_SLOT + 1 + budgets.slots());
    }

    void write() {
        code.labelBinding(start);
        writeEntries();
        for (int i = part.start; i < part.end; i++) {
            writeInstruction(i);
        }
        if (Flow.fallsThrough(flow.at(part.end - 1))) {
            setEntry(part.end);
            leave();
        }
        for (Map.Entry<Integer, Label> exit : labels.entrySet()) {
            if (!part.contains(exit.getKey())) {
                code.labelBinding(exit.getValue());
                setEntry(exit.getKey());
                leave();
            }
        }
        if (budgets.slots() > 0) {
            writeEndsOfTurn();
        }
        keepFromInlining();
    }

    @Override
    public boolean avoidsBranches() {
        return false;
    }

    @Override
    public void leave() {
        if (budgets.slots() > 0) {
            code.goto_(end);
        } else {
            code.return_();
        }
    }

    @Override
    public void load(Operand.Register register) {
        code.loadLocal(kindOf(register), slotOf(register));
    }

    @Override
    public void store(Operand.Register register) {
        code.storeLocal(kindOf(register), slotOf(register));
        if (saved.isSavedOnWrite(register)) {
            save(register);
        }
    }

    @Override
    public Label labelOf(Operand.Target target) {
        return labelAt(flow.indexOf(target));
    }

    /**
     * Pads a short part with dead code. HotSpot would otherwise inline it into the scheduler at its first call, with no
     * profile to go by, and that slow copy would be the only one ever to run.
     */
    private void keepFromInlining() {
        if (part.end - part.start < INLINE_LIMIT_BYTES / 2) {
            for (int i = 0; i < INLINE_LIMIT_BYTES; i++) {
                code.nop();
            }
            code.return_();
        }
    }

    private void writeEntries() {
        Jvm.threadField(code, "registers", long[].class);
        code.astore(SAVED_SLOT);
        budgets.refill();
        List<Integer> entries = part.entries();
        List<SwitchCase> cases = new ArrayList<>();
        for (int entry : entries) {
            cases.add(SwitchCase.of(part.partition.entryNumber(entry), code.newLabel()));
        }
        if (entries.size() > 1) {
            Jvm.threadField(code, "entry", int.class);
            code.tableswitch(cases.getFirst().target(), cases);
        }
        for (int i = 0; i < entries.size(); i++) {
            code.labelBinding(cases.get(i).target());
            for (Operand.Register register : part.liveAt(entries.get(i))) {
                code.aload(SAVED_SLOT).loadConstant(saved.indexOf(register)).laload();
                code.conversion(TypeKind.LONG, kindOf(register)).storeLocal(kindOf(register), slotOf(register));
            }
            code.goto_(labelAt(entries.get(i)));
        }
    }

    private void writeEndsOfTurn() {
        code.labelBinding(passTurn);
        budgets.count();
        Jvm.call(code.aload(THREAD_SLOT), GpuThread.class, "passTurn");
        code.dup().astore(THREAD_SLOT).ifnonnull(start);
        code.return_().labelBinding(end);
        budgets.count();
        code.return_();
    }

    private void writeInstruction(int index) {
        Instruction instruction = flow.at(index);
        if (instruction.is(Instruction.LABEL) || part.partition.isEntry(index)) {
            code.labelBinding(labelAt(index));
        }
        if (instruction.is(Flow.YIELD)) {
            Label goOn = code.newLabel();
            budgets.spend(index, goOn);
            for (Operand.Register register : part.liveAt(index)) {
                if (!saved.isSavedOnWrite(register)) {
                    save(register);
                }
            }
            setEntry(index);
            code.goto_(passTurn).labelBinding(goOn);
        } else if (Flow.suspends(instruction)) {
            setEntry(index + 1);
            InstructionSet.emit(code, instruction, this, image);
            leave();
        } else if (!instruction.is(Instruction.LABEL)) {
            InstructionSet.emit(code, instruction, this, image);
        }
    }

    private void save(Operand.Register register) {
        code.aload(SAVED_SLOT).loadConstant(saved.indexOf(register));
        load(register);
        code.conversion(kindOf(register), TypeKind.LONG).lastore();
    }

    private void setEntry(int index) {
        code.aload(THREAD_SLOT).loadConstant(part.partition.entryNumber(index));
        code.putfield(Jvm.describe(GpuThread.class), "entry", ConstantDescs.CD_int);
    }

    private Label labelAt(int index) {
        Label label = labels.get(index);
        if (label == null) {
            label = code.newLabel();
            labels.put(index, label);
        }
        return label;
    }

    private int slotOf(Operand.Register register) {
        return Objects.requireNonNull(slots.get(register.id()));
    }

    private static TypeKind kindOf(Operand.Register register) {
        return register.type().isWide() ? TypeKind.LONG : TypeKind.INT;
    }
}
