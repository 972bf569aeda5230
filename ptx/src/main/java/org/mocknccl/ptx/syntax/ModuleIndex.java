package org.mocknccl.ptx.syntax;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** Where each function of a module starts, and its variables. Bodies are skipped until one is asked for. */
public final class ModuleIndex {
    private static final int MAX_SYMBOLS = 1 << 18;

    private final Source source;
    private final Map<String, Integer> kernels = new LinkedHashMap<>();
    private final Map<String, Integer> functions = new HashMap<>();
    private final Map<String, Variable> variables = new HashMap<>();
    private final Map<String, String> aliases = new HashMap<>();
    /** Where each function that has a body ends, by where it starts. */
    private final Map<Integer, Integer> ends = new HashMap<>();

    private int architecture;

    public ModuleIndex(Source source) {
        this.source = source;
        Lexer in = new Lexer(source, 0);
        if (!in.at(".version")) {
            throw in.error("PTX must start with .version");
        }
        while (!in.atEnd()) {
            directive(in);
            if (kernels.size() + functions.size() + variables.size() + aliases.size() > MAX_SYMBOLS) {
                throw in.error("a module has more than " + MAX_SYMBOLS + " symbols");
            }
        }
        aliases.forEach(this::checkAlias);
    }

    public Source source() {
        return source;
    }

    /** The number in its {@code .target}, such as 90 for {@code sm_90a}. */
    public int architecture() {
        return architecture;
    }

    public Set<String> kernelNames() {
        return Collections.unmodifiableSet(kernels.keySet());
    }

    public @Nullable Variable variable(String name) {
        return variables.get(name);
    }

    /** Where a kernel or device function is defined, or else declared; {@link PtxException#NOWHERE} if it is neither. */
    public int positionOf(String name) {
        String actual = aliases.getOrDefault(name, name);
        return kernels.getOrDefault(actual, functions.getOrDefault(actual, PtxException.NOWHERE));
    }

    public Signature signatureAt(int position) {
        return Declarations.signature(new Lexer(source, position));
    }

    /** Whether the function takes parameters, but returns after no more than moving them about, as debug builds do. */
    public boolean isEmptyAt(int position) {
        Lexer in = lexerOfFunctionAt(position);
        if (Declarations.signature(in).parameters().isEmpty() || !in.accept("{")) {
            return false;
        }
        while (!in.at("ret") && !in.at("exit") && !in.at("}")) {
            if (in.at(".loc")) {
                in.skipLine();
            } else if (in.atDotWord() || in.at("mov") || in.at("cvta")) {
                in.skipStatement();
            } else if (in.accept("ld") && in.at(".param")) {
                in.skipStatement();
            } else {
                in.next();
                if (!in.accept(":")) {
                    return false;
                }
            }
        }
        return true;
    }

    public Function functionAt(int position) {
        return new FunctionParser(lexerOfFunctionAt(position), this).parse();
    }

    /** The device functions that an indirect call might reach: those named in a move or an initialiser. */
    public Set<String> addressTakenFunctions() {
        Set<String> taken = new LinkedHashSet<>();
        boolean takesAddress = false;
        for (Lexer in = new Lexer(source, 0); !in.atEnd(); ) {
            String token = in.next();
            takesAddress = token.equals("mov") || token.equals("=") || (takesAddress && !token.equals(";"));
            if (takesAddress && functions.containsKey(token) && !kernels.containsKey(token)) {
                taken.add(token);
            }
        }
        return taken;
    }

    /** A statement that lacks its end cannot run on through the rest of the module, as it would for every function. */
    private Lexer lexerOfFunctionAt(int position) {
        return new Lexer(new Source(source.text().asSlice(0, ends.getOrDefault(position, source.length()))), position);
    }

    private void checkAlias(String alias, String target) {
        if (kernels.containsKey(alias)) {
            throw new PtxException(Kind.INVALID_PTX, "the kernel " + alias + " cannot be an alias");
        }
        if (positionOf(alias) == PtxException.NOWHERE) {
            throw new PtxException(Kind.INVALID_PTX, alias + " is an alias of " + target + ", which is not declared");
        }
    }

    private void directive(Lexer in) {
        boolean external = in.accept(".extern");
        switch (in.peek()) {
            case ".visible", ".weak", ".common" -> in.next();
            case ".version" -> {
                in.next();
                Literals.immediate(in);
            }
            case ".target" -> target(in);
            case ".address_size" -> {
                in.next();
                if (!in.accept("64")) {
                    throw new PtxException(Kind.UNSUPPORTED, in.position(), "only 64-bit addresses are supported");
                }
            }
            case ".file" -> in.skipLine();
            case ".pragma" -> in.skipStatement();
            case ".section" -> {
                in.skipTo('{');
                in.skipBraces();
            }
            case ".alias" -> {
                in.next();
                String alias = in.name();
                in.expect(",");
                aliases.put(alias, in.name());
                in.expect(";");
            }
            case ".entry", ".func" -> function(in);
            default -> variables(in, external);
        }
    }

    private void target(Lexer in) {
        in.next();
        do {
            String target = in.name();
            if (target.matches("(sm|compute)_[0-9]{1,4}[a-z]?")) {
                architecture = Integer.parseInt(target.replaceAll("[^0-9]", ""));
            }
        } while (in.accept(","));
    }

    private void function(Lexer in) {
        int position = in.position();
        Signature signature = Declarations.signature(in);
        if (in.at("{")) {
            String name = signature.name();
            if (kernels.containsKey(name) || ends.containsKey(functions.get(name))) {
                throw new PtxException(Kind.INVALID_PTX, position, name + " is defined twice");
            }
            in.skipBraces();
            (signature.kernel() ? kernels : functions).put(name, position);
            ends.put(position, in.position());
        } else {
            in.expect(";");
            functions.putIfAbsent(signature.name(), position);
        }
    }

    private void variables(Lexer in, boolean external) {
        Declarations.Prefix prefix = Declarations.prefix(in);
        do {
            Variable variable = Declarations.variable(in, prefix, external);
            if (!external || !variables.containsKey(variable.name())) {
                variables.put(variable.name(), variable);
            }
        } while (variables.size() <= MAX_SYMBOLS && in.accept(","));
        in.expect(";");
    }
}
