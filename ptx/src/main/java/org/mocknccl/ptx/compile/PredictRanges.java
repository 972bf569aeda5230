package org.mocknccl.ptx.compile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.link.Place;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/**
 * Guesses which of the kernel's parameters points into the memory that each access in a loop will touch. A launch looks
 * those ranges up before it starts, so the access never has to, and the JIT leaves the call out of the loop, where it
 * would force registers onto the stack. The access is checked as any other is: a wrong guess only costs time.
 */
final class PredictRanges {
    private static final List<String> ACCESSES = List.of("ld", "st", "atom", "red");

    private final Image image;

    /** A word is an index into the kernel's parameters, taken as longs. */
    private final Map<Integer, Integer> wordByRegister = new HashMap<>();

    private PredictRanges(Image image) {
        this.image = image;
    }

    /** Marks the accesses with {@link Flow#PREDICTED}, and adds each guess to {@code wordBySite}. */
    static List<Instruction> in(List<Instruction> body, Image image, Map<Integer, Integer> wordBySite) {
        PredictRanges pass = new PredictRanges(image);
        int[] loopDepths = new ControlFlow(body).loopDepths();
        List<Instruction> result = new ArrayList<>(body);
        for (int i = 0; i < body.size(); i++) {
            Instruction instruction = body.get(i);
            Integer word = loopDepths[i] > 0 ? pass.wordOf(baseOf(instruction)) : null;
            if (word != null) {
                wordBySite.put(instruction.position(), word);
                result.set(i, marked(instruction));
            }
            pass.follow(instruction);
        }
        return result;
    }

    private void follow(Instruction instruction) {
        List<Operand.Register> targets = Flow.writes(instruction);
        for (int lane = 0; lane < targets.size(); lane++) {
            Integer word = switch (instruction.opcode()) {
                case "ld" -> wordLoadedBy(instruction, lane);
                case "mad" -> wordOf(instruction.operands().getLast());
                case "mov", "cvta", "add", "sub", "selp" -> firstWordOf(Flow.reads(instruction));
                default -> null;
            };
            if (word != null && targets.get(lane).type().isWide()) {
                wordByRegister.put(targets.get(lane).id(), word);
            }
        }
    }

    private @Nullable Integer wordLoadedBy(Instruction load, int lane) {
        if (load.operands().getLast() instanceof Operand.Address address
                && address.base() instanceof Operand.Symbol symbol) {
            Place place = image.placeOf(symbol.variable());
            long inner = symbol.offsetBytes() + address.offsetBytes() + (long) lane * Long.BYTES;
            if (place.region() == Place.Region.KERNEL_PARAMETERS
                    && inner >= 0
                    && inner < symbol.variable().sizeBytes()) {
                return (place.offset() + (int) inner) / Long.BYTES;
            }
        }
        return null;
    }

    private @Nullable Integer firstWordOf(List<Operand.Register> sources) {
        for (Operand.Register source : sources) {
            if (wordOf(source) != null) {
                return wordOf(source);
            }
        }
        return null;
    }

    private @Nullable Integer wordOf(@Nullable Operand operand) {
        return operand instanceof Operand.Register register ? wordByRegister.get(register.id()) : null;
    }

    private static @Nullable Operand baseOf(Instruction instruction) {
        for (Operand operand : instruction.operands()) {
            if (operand instanceof Operand.Address address && ACCESSES.contains(instruction.opcode())) {
                return address.base();
            }
        }
        return null;
    }

    private static Instruction marked(Instruction access) {
        List<String> modifiers = new ArrayList<>(access.modifiers());
        modifiers.addFirst(Flow.PREDICTED);
        return new Instruction(access.position(), access.guard(), access.opcode(), modifiers, access.operands());
    }
}
