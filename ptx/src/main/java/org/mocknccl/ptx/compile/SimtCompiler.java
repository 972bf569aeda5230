package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.emit.Effect;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.runtime.SimtCosts;
import org.mocknccl.ptx.runtime.SimtProgram;
import org.mocknccl.ptx.runtime.SimtProgram.BasicBlock;
import org.mocknccl.ptx.runtime.SimtProgram.Branch;
import org.mocknccl.ptx.runtime.SimtProgram.Count;
import org.mocknccl.ptx.runtime.SimtProgram.Resumption;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Type;

/** Makes the {@link SimtProgram} of a kernel whose parts have been written, and which is therefore valid. */
final class SimtCompiler {
    /** The steps of a longer kernel would keep the JIT busy for longer than they save. */
    private static final int MOST_INSTRUCTIONS = 4096;

    private static final List<String> TIDS = List.of("%tid.x", "%tid.y", "%tid.z");

    private final Image image;
    private final Partition parts;
    private final SavedRegisters saved;
    private final Uniforms uniforms;
    private final List<Instruction> body;
    private final ControlFlow flow;
    private final Liveness liveness;
    private final Locations locations;
    private final Variation variation;

    /** Where each basic block starts, and then the end of the body. */
    private final BitSet starts = new BitSet();

    private SimtCompiler(List<Instruction> kernel, Image image, Partition parts, SavedRegisters saved) {
        this.image = image;
        this.parts = parts;
        this.saved = saved;
        uniforms = Uniforms.of(withTidsInRegisters(kernel), image);
        body = uniforms.rest();
        flow = new ControlFlow(body);
        liveness = Liveness.ofAll(flow);
        locations = new Locations(uniforms.registers(), liveness);
        variation = new Variation(body, List.of(tid(0), tid(1), tid(2)), image);
        starts.set(0);
        for (int i = 0; i < body.size(); i++) {
            if (body.get(i).is(Instruction.LABEL)) {
                starts.set(i);
            } else if (body.get(i).is("bra") || endsThread(body.get(i))) {
                starts.set(i + 1);
            }
        }
    }

    /**
     * Gives null if the threads of a block cannot, or had better not, run the kernel together.
     *
     * @param kernel with its counters and yields
     * @param parts and {@code saved} are those of the same kernel, in which a thread goes on by itself
     */
    static @Nullable SimtProgram compile(
            List<Instruction> kernel, Image image, Partition parts, SavedRegisters saved, ThreadOrder order) {
        boolean possible = order != ThreadOrder.ALONE && image.stackBytes() == 0 && kernel.size() <= MOST_INSTRUCTIONS;
        for (Instruction instruction : kernel) {
            possible = possible && Effect.of(instruction, image) != Effect.THREAD_STATE && !mayWidenTid(instruction);
        }
        if (!possible) {
            return null;
        }
        var compiler = new SimtCompiler(kernel, image, parts, saved);
        SimtProgram program = compiler.program();
        return order == ThreadOrder.TOGETHER || compiler.looksFaster(program) ? program : null;
    }

    /** A kernel with loops is judged by them. */
    private boolean looksFaster(SimtProgram program) {
        int[] loopDepths = flow.loopDepths();
        long[] gainsByDepth = new long[2];
        boolean loops = false;
        int end = 0;
        for (BasicBlock basicBlock : program.basicBlocks()) {
            end = starts.nextSetBit(end + 1);
            loops |= loopDepths[end - 1] > 0;
            gainsByDepth[Math.min(1, loopDepths[end - 1])] += basicBlock.costAlone() - basicBlock.costTogether();
        }
        return gainsByDepth[loops ? 1 : 0] > 0;
    }

    private SimtProgram program() {
        Steps uniformSteps = new Steps(locations, variation, image);
        uniformSteps.addUniforms(uniforms);
        List<BasicBlock> basicBlocks = new ArrayList<>();
        for (int start = 0; start < body.size(); start = starts.nextSetBit(start + 1)) {
            basicBlocks.add(basicBlock(start, starts.nextSetBit(start + 1)));
        }
        List<SimtProgram.Tid> tids = new ArrayList<>();
        for (int axis = 0; axis < TIDS.size(); axis++) {
            if (liveness.liveAt(0).contains(tid(axis))) {
                tids.add(new SimtProgram.Tid(axis, locations.of(tid(axis))));
            }
        }
        return new SimtProgram(uniformSteps.steps, basicBlocks, locations.uniforms, locations.columns, tids);
    }

    private BasicBlock basicBlock(int start, int end) {
        Steps steps = new Steps(locations, variation, image);
        List<Count> counts = new ArrayList<>();
        Resumption resumption = null;
        int straight = start;
        for (int i = start; i < end; i++) {
            Instruction instruction = body.get(i);
            if (Effect.of(instruction, image) == Effect.CONTROL) {
                steps.add(body, straight, i, liveness);
                straight = i + 1;
            }
            if (instruction.is(Flow.COUNT)) {
                counts.add(new Count(number(instruction, 0), number(instruction, 1)));
            } else if (instruction.is(Flow.YIELD)) {
                resumption = resumptionAt(i);
            }
        }
        steps.add(body, straight, end, liveness);
        return new BasicBlock(
                steps.steps,
                (end - start) * SimtCosts.INSTRUCTION_ALONE,
                steps.cost,
                counts,
                branchAt(end - 1),
                locations.columnsOf(liveness.liveAt(start)),
                steps.written,
                resumption);
    }

    private Branch branchAt(int index) {
        Instruction last = body.get(index);
        if (!last.is("bra")) {
            return new Branch(
                    null, false, basicBlockAt(endsThread(last) ? body.size() : index + 1), SimtProgram.NO_COUNTER);
        }
        List<Operand.Register> guard = Flow.reads(last);
        return new Branch(
                guard.isEmpty() ? null : locations.of(guard.getFirst()),
                last.guard() instanceof Operand.Not,
                basicBlockAt(flow.targetsOf(index)[0]),
                counterOf(last));
    }

    private Resumption resumptionAt(int yield) {
        int there = 0;
        while (!parts.flow.at(there).is(Flow.YIELD)
                || parts.flow.at(there).position() != body.get(yield).position()) {
            there++;
        }
        // The parts compute the uniforms where the text does, and so may need any of them.
        List<Operand.Register> needed = new ArrayList<>(uniforms.registers());
        needed.addAll(liveness.liveAt(yield));
        Map<Integer, Location> registers = new HashMap<>();
        for (Operand.Register register : needed) {
            if (saved.has(register)) {
                registers.put(saved.indexOf(register), locations.of(register));
            }
        }
        return new Resumption(parts.entryNumber(there), counterOf(parts.flow.at(there)), registers);
    }

    private int basicBlockAt(int index) {
        return starts.get(0, index).cardinality();
    }

    /** An instruction of 64 bits may read {@code %tid}, but not the register of 32 bits that would stand for it. */
    private static boolean mayWidenTid(Instruction instruction) {
        List<Operand> operands = instruction.operands();
        boolean wide = false;
        for (String modifier : instruction.modifiers()) {
            Type type = Type.named(modifier);
            wide |= type != null && type.isWide();
        }
        if (instruction.is("mad") && instruction.modifiers().contains(".wide")) {
            return namesTid(List.of(operands.getLast()));
        }
        return wide && namesTid(operands);
    }

    private static boolean namesTid(List<Operand> operands) {
        for (Operand operand : operands) {
            if ((operand instanceof Operand.Name name && TIDS.contains(name.name()))
                    || (operand instanceof Operand.Group group && namesTid(group.elements()))) {
                return true;
            }
        }
        return false;
    }

    private static List<Instruction> withTidsInRegisters(List<Instruction> kernel) {
        List<Instruction> result = new ArrayList<>(kernel.size());
        for (Instruction instruction : kernel) {
            result.add(instruction.withOperands(withTidsIn(instruction.operands())));
        }
        return result;
    }

    private static List<Operand> withTidsIn(List<Operand> operands) {
        List<Operand> result = new ArrayList<>(operands.size());
        for (Operand operand : operands) {
            if (operand instanceof Operand.Name name && TIDS.contains(name.name())) {
                result.add(tid(TIDS.indexOf(name.name())));
            } else {
                result.add(
                        operand instanceof Operand.Group group
                                ? new Operand.Group(withTidsIn(group.elements()))
                                : operand);
            }
        }
        return result;
    }

    /** No register of the text has a negative id. */
    private static Operand.Register tid(int axis) {
        return new Operand.Register(-1 - axis, Type.U32);
    }

    private static boolean endsThread(Instruction instruction) {
        return instruction.is("ret") || instruction.is("exit");
    }

    /** Of a branch or a yield. */
    private static int counterOf(Instruction instruction) {
        return instruction.operands().size() > 1 ? number(instruction, 1) : SimtProgram.NO_COUNTER;
    }

    private static int number(Instruction instruction, int operand) {
        return (int) ((Operand.Immediate) instruction.operands().get(operand)).bits();
    }
}
