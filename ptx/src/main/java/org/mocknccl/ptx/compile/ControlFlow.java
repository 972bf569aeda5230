package org.mocknccl.ptx.compile;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.mocknccl.ptx.emit.Flow;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Operand;

/** A function's body, with its branches resolved to indexes into it. */
final class ControlFlow {
    private static final int[] NONE = {};

    private final List<Instruction> body;
    private final Map<Integer, Integer> indexByTarget = new HashMap<>();
    private final int[][] targets;

    ControlFlow(List<Instruction> body) {
        this.body = body;
        for (int i = 0; i < body.size(); i++) {
            if (body.get(i).is(Instruction.LABEL)) {
                indexByTarget.put(((Operand.Target) body.get(i).operands().getFirst()).id(), i);
            }
        }
        targets = new int[body.size()][];
        for (int i = 0; i < body.size(); i++) {
            List<Operand.Target> labels = Flow.targets(body.get(i));
            targets[i] = labels.isEmpty() ? NONE : new int[labels.size()];
            for (int j = 0; j < labels.size(); j++) {
                targets[i][j] = indexOf(labels.get(j));
            }
        }
    }

    int size() {
        return body.size();
    }

    Instruction at(int index) {
        return body.get(index);
    }

    int indexOf(Operand.Target target) {
        return Objects.requireNonNull(indexByTarget.get(target.id()));
    }

    /** For each index, how many backward branches a cut just before it would cross. */
    int[] loopDepths() {
        int[] depths = new int[size() + 1];
        for (int i = 0; i < size(); i++) {
            for (int target : targetsOf(i)) {
                if (target < i) {
                    depths[target + 1]++;
                    depths[i + 1]--;
                }
            }
        }
        for (int i = 1; i < depths.length; i++) {
            depths[i] += depths[i - 1];
        }
        return depths;
    }

    /** An id that is above those of all the labels. */
    int firstFreeTarget() {
        return indexByTarget.isEmpty() ? 0 : Collections.max(indexByTarget.keySet()) + 1;
    }

    int[] targetsOf(int index) {
        return targets[index];
    }
}
