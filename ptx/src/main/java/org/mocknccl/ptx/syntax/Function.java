package org.mocknccl.ptx.syntax;

import java.util.List;

/**
 * A parsed kernel or device function. Its body is empty if it is only declared, and else ends with {@code ret}.
 *
 * @param position where its declaration starts in the text
 * @param variables what its body declares, other than registers
 * @param targets how many labels its body has
 * @param tokens what it takes to hold it: the tokens of its text, and each branch table again for each use
 */
public record Function(
        int position, Signature signature, List<Variable> variables, List<Instruction> body, int targets, int tokens) {
    /** Bounds the heap that one function takes, and that a kernel takes with all that it calls. */
    public static final int MAX_TOKENS = 5_000_000;
}
