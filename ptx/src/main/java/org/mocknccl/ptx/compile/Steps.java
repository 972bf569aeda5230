package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.mocknccl.ptx.compile.StepSource.Threads;
import org.mocknccl.ptx.emit.Effect;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.Columns.Location;
import org.mocknccl.ptx.runtime.CompiledLoop;
import org.mocknccl.ptx.runtime.SimtCosts;
import org.mocknccl.ptx.runtime.Step;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;
import org.mocknccl.ptx.syntax.Type;

/**
 * Cuts straight code into steps. The JIT vectorises a loop only if it is short and it can vectorise all of it. Short loops
 * help the others too: the processor overlaps their iterations, where one thread's instructions wait for each other.
 */
final class Steps {
    private static final int MOST_UNIFORM_INSTRUCTIONS = 64;

    /** In plain operations, such as an addition. The JIT unrolls a loop over ints twice as often as one over longs. */
    private static final int MOST_VECTOR_WEIGHT = 8;

    private static final int MOST_OTHER_WEIGHT = 10;

    /** A loop of its own does not pay for so few instructions between two that cannot be vectorised. */
    private static final int MOST_INSTRUCTIONS_BETWEEN_SCALARS = 4;

    private static final Map<String, Integer> WEIGHTS = Map.of("setp", 4, "selp", 4, "mul", 2, "mad", 2, "shf", 2);
    private static final Set<String> VECTORISED = Set.of(
            "add", "sub", "mul", "mad", "neg", "min", "max", "mov", "and", "or", "xor", "not", "cvt", "cvta", "setp",
            "selp");
    private static final Set<String> SHIFTS = Set.of("shl", "shr", "shf");

    private enum Kind {
        VECTOR(false, SimtCosts.VECTOR_LOOP, SimtCosts.VECTOR_INSTRUCTION),
        WIDE_VECTOR(false, SimtCosts.VECTOR_LOOP, 2 * SimtCosts.VECTOR_INSTRUCTION),
        SCALAR(false, SimtCosts.SCALAR_LOOP, SimtCosts.INSTRUCTION_ALONE),
        SAME_IN_ALL(false, SimtCosts.ONCE_FOR_ALL, 0),
        LINEAR(true, SimtCosts.ONCE_FOR_ALL, 0),
        DIVISION(true, SimtCosts.DIVISION, 0),
        COALESCED(true, SimtCosts.COALESCED_ACCESS, 0),
        ONE_THREAD(false, SimtCosts.OTHER_ACCESS, 0);

        final boolean hasShortCut;
        final int stepCost;
        final int instructionCost;

        Kind(boolean hasShortCut, int stepCost, int instructionCost) {
            this.hasShortCut = hasShortCut;
            this.stepCost = stepCost;
            this.instructionCost = instructionCost;
        }
    }

    final List<Step> steps = new ArrayList<>();

    /** The indexes of the columns that they write. */
    final BitSet written = new BitSet();

    /** Of them all, as in {@link SimtCosts}. */
    int cost;

    private final Locations locations;
    private final Variation variation;
    private final Image image;

    Steps(Locations locations, Variation variation, Image image) {
        this.locations = locations;
        this.variation = variation;
        this.image = image;
    }

    void addUniforms(Uniforms uniforms) {
        List<Instruction> all = uniforms.instructions();
        for (int start = 0; start < all.size(); start += MOST_UNIFORM_INSTRUCTIONS) {
            List<Instruction> some = all.subList(start, Math.min(all.size(), start + MOST_UNIFORM_INSTRUCTIONS));
            steps.add(new LazyStep(StepSource.of(some, Threads.ONE_FOR_ALL, uniforms.registers(), locations), image));
        }
    }

    /** Adds the instructions from {@code start} up to {@code end}, of which none is {@link Effect#CONTROL}. */
    void add(List<Instruction> body, int start, int end, Liveness liveness) {
        List<Instruction> code = body.subList(start, end);
        List<Kind> kinds = kindsOf(code);
        for (int first = 0, cut = 1; first < code.size(); first = cut++) {
            Kind kind = kinds.get(first);
            boolean pure = kind != Kind.COALESCED && kind != Kind.ONE_THREAD;
            boolean alone = kind.hasShortCut || !pure;
            int mostWeight = kind == Kind.VECTOR ? MOST_VECTOR_WEIGHT : MOST_OTHER_WEIGHT;
            int weight = weightOf(code.get(first));
            while (!alone
                    && cut < code.size()
                    && kinds.get(cut) == kind
                    && weight + weightOf(code.get(cut)) <= mostWeight) {
                weight += weightOf(code.get(cut++));
            }
            Threads threads = pure ? Threads.FIRST_TO_LAST : Threads.EACH_ACTIVE;
            StepSource source =
                    StepSource.of(code.subList(first, cut), threads, liveness.liveAt(start + cut), locations);
            Step loop = new CompiledLoop(
                    new LazyStep(source, image), columnsIn(source.inputs()), columnsIn(source.outputs()), pure);
            // A short cut writes its result even if nothing needs that.
            written.or(locations.columnsOf(
                    alone ? Flow.writes(code.get(first)) : source.outputs().keySet()));
            steps.add(kind.hasShortCut ? ShortCuts.of(code.get(first), locations, loop) : loop);
            cost += kind.stepCost + (cut - first) * kind.instructionCost;
        }
    }

    private List<Kind> kindsOf(List<Instruction> code) {
        List<Kind> kinds = new ArrayList<>();
        int lastScalar = -1;
        for (Instruction instruction : code) {
            Kind kind = kindOf(instruction);
            if (kind == Kind.SCALAR
                    && lastScalar >= 0
                    && kinds.size() - lastScalar - 1 <= MOST_INSTRUCTIONS_BETWEEN_SCALARS) {
                Collections.fill(kinds.subList(lastScalar, kinds.size()), Kind.SCALAR);
            }
            boolean isVector = kind == Kind.VECTOR || kind == Kind.WIDE_VECTOR;
            lastScalar = kind == Kind.SCALAR ? kinds.size() : isVector ? lastScalar : -1;
            kinds.add(kind);
        }
        return kinds;
    }

    private Kind kindOf(Instruction instruction) {
        if (Effect.of(instruction, image) == Effect.ONE_THREAD) {
            return ShortCuts.isPlainAccess(instruction) && variation.ofAddress(instruction) == Variation.Degree.LINEAR
                    ? Kind.COALESCED
                    : Kind.ONE_THREAD;
        }
        if (variation.of(instruction) != Variation.Degree.ANY) {
            return ShortCuts.isLinear(instruction) ? Kind.LINEAR : Kind.SAME_IN_ALL;
        }
        if (ShortCuts.isDivision(instruction)) {
            return Kind.DIVISION;
        }
        boolean vectorised = VECTORISED.contains(instruction.opcode())
                || (SHIFTS.contains(instruction.opcode())
                        && instruction.operands().getLast() instanceof Operand.Immediate);
        boolean onlyMoves = instruction.is("mov") || instruction.is("selp");
        boolean wide = false;
        for (String modifier : instruction.modifiers()) {
            Type type = Type.named(modifier);
            vectorised &= !modifier.equals(".hi") && (type == null || !type.isFloat() || onlyMoves);
            wide |= modifier.equals(".wide") || (type != null && type.isWide());
        }
        return !vectorised ? Kind.SCALAR : wide ? Kind.WIDE_VECTOR : Kind.VECTOR;
    }

    private static int weightOf(Instruction instruction) {
        return WEIGHTS.getOrDefault(instruction.opcode(), 1);
    }

    private static Location[] columnsIn(Map<Operand.Register, Location> registers) {
        List<Location> columns = new ArrayList<>();
        for (Location location : registers.values()) {
            if (!location.uniform()) {
                columns.add(location);
            }
        }
        return columns.toArray(new Location[0]);
    }
}
