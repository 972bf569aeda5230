package org.mocknccl.ptx.syntax;

import java.util.ArrayList;
import java.util.List;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.PtxException;

/** Parses the declarations of variables and the heads of functions. */
final class Declarations {
    private static final long MAX_VARIABLE_BYTES = 1L << 40;
    private static final int MAX_ALIGNMENT_BYTES = 1 << 16;
    private static final int MAX_PARAMETERS = 1 << 15;

    /** What stands before the names in a declaration. */
    record Prefix(Space space, Type type, int lanes, int alignmentBytes, boolean managed) {}

    private Declarations() {}

    static Prefix prefix(Lexer in) {
        Space space = Space.named(in.peek());
        if (space == null) {
            throw in.error("expected a declaration");
        }
        in.next();
        Type type = null;
        int lanes = 1;
        int alignmentBytes = 1;
        boolean pointee = false;
        boolean managed = false;
        while (in.atDotWord()) {
            String word = in.next();
            switch (word) {
                case ".align" -> {
                    int bytes = (int) Literals.count(in, MAX_ALIGNMENT_BYTES);
                    if (Integer.bitCount(bytes) != 1) {
                        throw in.error("an alignment must be a power of two");
                    }
                    alignmentBytes = pointee ? alignmentBytes : bytes;
                }
                case ".ptr" -> pointee = true;
                case ".v2" -> lanes = 2;
                case ".v4" -> lanes = 4;
                case ".b128" -> {
                    type = Type.B64;
                    lanes = 2;
                }
                case ".texref", ".samplerref", ".surfref" -> type = Type.B64;
                case ".attribute" -> {
                    in.expect("(");
                    managed = in.at(".managed");
                    in.skipTo(')');
                    in.expect(")");
                }
                default -> type = pointee && Space.named(word) != null ? type : Type.named(word);
            }
        }
        if (type == null) {
            throw in.error("the declaration has no known type");
        }
        return new Prefix(space, type, lanes, Math.max(alignmentBytes, type.bytes() * lanes), managed);
    }

    /** Parses from a variable's name to the end of its initialiser. */
    static Variable variable(Lexer in, Prefix prefix, boolean external) {
        String name = in.name();
        long sizeBytes = (long) prefix.type().bytes() * prefix.lanes();
        while (in.accept("[")) {
            sizeBytes *= in.at("]") ? 0 : Literals.count(in, MAX_VARIABLE_BYTES / Math.max(1, sizeBytes));
            in.expect("]");
        }
        int initialiser = PtxException.NOWHERE;
        if (in.accept("=")) {
            initialiser = in.position();
            if (sizeBytes == 0) {
                sizeBytes = Initialiser.countElements(in) * prefix.type().bytes();
            } else if (in.at("{")) {
                in.skipBraces();
            } else {
                Initialiser.countElements(in);
            }
        }
        return new Variable(
                name,
                prefix.space(),
                prefix.type(),
                sizeBytes,
                prefix.alignmentBytes(),
                external,
                prefix.managed(),
                initialiser);
    }

    /** Parses from {@code .entry} or {@code .func} up to the body or the semicolon. */
    static Signature signature(Lexer in) {
        boolean kernel = in.next().equals(".entry");
        List<Variable> results = parameters(in);
        String name = in.name();
        List<Variable> parameters = parameters(in);
        long maxThreads = Long.MAX_VALUE;
        Dim3 requiredBlock = null;
        boolean clustered = false;
        while (in.atDotWord()) {
            switch (in.next()) {
                case ".maxntid" -> maxThreads = extent(in).count();
                case ".reqntid" -> requiredBlock = extent(in);
                case ".reqnctapercluster" -> clustered = extent(in).count() > 1;
                case ".pragma" -> in.skipStatement();
                default -> {
                    // The other directives only guide the allocation of hardware.
                    if (in.atNumber()) {
                        in.next();
                    }
                }
            }
        }
        return new Signature(name, kernel, results, parameters, maxThreads, requiredBlock, clustered);
    }

    private static List<Variable> parameters(Lexer in) {
        List<Variable> parameters = new ArrayList<>();
        if (in.accept("(") && !in.accept(")")) {
            do {
                if (parameters.size() == MAX_PARAMETERS) {
                    throw in.error("a function has more than " + MAX_PARAMETERS + " parameters");
                }
                parameters.add(variable(in, prefix(in), false));
            } while (in.accept(","));
            in.expect(")");
        }
        return parameters;
    }

    private static Dim3 extent(Lexer in) {
        int[] sizes = {1, 1, 1};
        int axis = 0;
        do {
            sizes[axis++] = (int) Literals.count(in, 1 << 20);
        } while (axis < sizes.length && in.accept(","));
        return new Dim3(sizes[0], sizes[1], sizes[2]);
    }
}
