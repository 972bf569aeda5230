package org.mocknccl.ptx.syntax;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.PtxException;

/** Evaluates a variable's initialiser straight from the text, so that large tables never reach the heap. */
public final class Initialiser {
    private final Lexer in;
    private final Type type;
    private final @Nullable MemorySegment memory;
    private final ToLongFunction<String> addressOf;
    private long elements;

    private Initialiser(Lexer in, Type type, @Nullable MemorySegment memory, ToLongFunction<String> addressOf) {
        this.in = in;
        this.type = type;
        this.memory = memory;
        this.addressOf = addressOf;
    }

    /** Gives {@code memory} the variable's first value. {@code addressOf} resolves variables and functions. */
    public static void fill(Source source, Variable variable, MemorySegment memory, ToLongFunction<String> addressOf) {
        memory.fill((byte) 0);
        if (variable.initialiser() != PtxException.NOWHERE) {
            new Initialiser(new Lexer(source, variable.initialiser()), variable.type(), memory, addressOf).list(0);
        }
    }

    /** Skips an initialiser and tells how many values it has. */
    static long countElements(Lexer in) {
        Initialiser counter = new Initialiser(in, Type.B8, null, _ -> 0);
        counter.list(0);
        return counter.elements;
    }

    private void list(int depth) {
        if (depth > Lexer.MAX_NESTING) {
            throw in.error("braces nest more than " + Lexer.MAX_NESTING + " deep");
        }
        if (!in.accept("{")) {
            store(value());
            return;
        }
        do {
            list(depth + 1);
        } while (in.accept(","));
        in.expect("}");
    }

    private long value() {
        if (!Literals.at(in)) {
            return address();
        }
        Operand.Immediate literal = Literals.immediate(in);
        if (!in.accept("(")) {
            return literal.as(type);
        }
        // A mask such as 0xFF00(name) picks one byte of an address.
        long whole = Literals.at(in) ? Literals.immediate(in).bits() : address();
        in.expect(")");
        return (whole & literal.bits()) >>> Long.numberOfTrailingZeros(literal.bits());
    }

    private long address() {
        String name = in.name();
        if (name.equals("generic") && in.accept("(")) {
            name = in.name();
            in.expect(")");
        }
        return addressOf.applyAsLong(name) + Literals.offset(in);
    }

    private void store(long value) {
        long offset = elements++ * type.bytes();
        if (memory == null) {
            return;
        }
        if (offset >= memory.byteSize()) {
            throw in.error("the initialiser has more values than the variable has room for");
        }
        for (int i = 0; i < type.bytes(); i++) {
            memory.set(ValueLayout.JAVA_BYTE, offset + i, (byte) (value >>> (8 * i)));
        }
    }
}
