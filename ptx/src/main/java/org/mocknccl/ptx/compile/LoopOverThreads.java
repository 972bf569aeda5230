package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Variable;

/**
 * Spares the threads of a short kernel most of the cost of starting and ending. It puts a copy of the body in front,
 * in which a thread's end branches back to the start as the next thread. The copy has no other loop and never
 * suspends: a thread that comes to a backward branch or a call goes on in the original. So the JIT sees one plain loop
 * over threads, and what is the same for all of them is read before it.
 */
final class LoopOverThreads {
    /** A longer kernel gains little, and would take longer to compile. */
    private static final int MAX_INSTRUCTIONS = 256;

    private static final List<String> SAME_IN_BLOCK = List.of("%ntid.", "%ctaid.", "%nctaid.");

    private final ControlFlow flow;
    private final Set<Variable> parameters = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Integer, Integer> writesByRegister = new HashMap<>();

    /** The copy of a label has its id plus this. */
    private final int copiedTargets;

    private final List<Instruction> before = new ArrayList<>();
    private final List<Instruction> copy = new ArrayList<>();
    private final List<Instruction> original = new ArrayList<>();

    private LoopOverThreads(List<Instruction> body, List<Variable> parameters) {
        this.parameters.addAll(parameters);
        flow = new ControlFlow(body);
        copiedTargets = flow.firstFreeTarget();
        for (Instruction instruction : body) {
            for (Operand.Register register : Flow.writes(instruction)) {
                writesByRegister.put(register.id(), writesByRegister.getOrDefault(register.id(), 0) + 1);
            }
        }
    }

    static List<Instruction> in(List<Instruction> body, List<Variable> parameters) {
        boolean gains = body.size() <= MAX_INSTRUCTIONS;
        for (Instruction instruction : body) {
            gains &= instruction.is("call") || !Flow.suspends(instruction);
        }
        return gains ? new LoopOverThreads(body, parameters).rewrite() : body;
    }

    private List<Instruction> rewrite() {
        int nextTarget = 2 * copiedTargets;
        Operand start = new Operand.Target(nextTarget++);
        copy.add(Instruction.of(flow.at(0).position(), Instruction.LABEL, start));
        int firstNeeded = flow.size();
        boolean unconditional = true;
        for (int i = 0; i < flow.size(); i++) {
            Instruction instruction = flow.at(i);
            if (instruction.is("call")) {
                Operand target = new Operand.Target(nextTarget++);
                copy.add(Instruction.of(instruction.position(), "bra", target));
                original.add(Instruction.of(instruction.position(), Instruction.LABEL, target));
                firstNeeded = Math.min(firstNeeded, i);
            } else if (instruction.is("ret") || instruction.is("exit")) {
                copy.add(Instruction.of(instruction.position(), Flow.NEXT_THREAD, start));
                copy.add(instruction);
            } else if (!instruction.is(Flow.YIELD)) {
                (isSameInBlock(instruction, unconditional) ? before : copy).add(copyOf(i));
            }
            original.add(instruction);
            for (int target : flow.targetsOf(i)) {
                firstNeeded = target < i ? Math.min(firstNeeded, target) : firstNeeded;
            }
            unconditional &= flow.targetsOf(i).length == 0 && Flow.fallsThrough(instruction);
        }
        before.addAll(copy);
        before.addAll(original.subList(firstNeeded, original.size()));
        return before;
    }

    private Instruction copyOf(int index) {
        List<Operand> operands = new ArrayList<>();
        for (Operand operand : flow.at(index).operands()) {
            operands.add(
                    operand instanceof Operand.Target target && flow.indexOf(target) >= index
                            ? new Operand.Target(target.id() + copiedTargets)
                            : operand);
        }
        return flow.at(index).withOperands(operands);
    }

    /** A load may fault, and so moves only if every thread would come to it. */
    private boolean isSameInBlock(Instruction instruction, boolean unconditional) {
        boolean same = false;
        Operand source =
                instruction.operands().size() == 2 ? instruction.operands().getLast() : null;
        if (instruction.is("mov") && source instanceof Operand.Name name) {
            same = SAME_IN_BLOCK.contains(name.name().substring(0, name.name().indexOf('.') + 1));
        } else if (instruction.is("ld")
                && source instanceof Operand.Address address
                && address.base() instanceof Operand.Symbol symbol) {
            same = unconditional && parameters.contains(symbol.variable());
        }
        for (Operand.Register register : Flow.writes(instruction)) {
            same &= Objects.equals(writesByRegister.get(register.id()), 1);
        }
        return same;
    }
}
