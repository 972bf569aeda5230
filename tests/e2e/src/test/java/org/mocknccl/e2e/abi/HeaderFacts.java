package org.mocknccl.e2e.abi;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.mocknccl.e2e.harness.Dist;

/**
 * Lists everything that our headers declare, as calls of the macros in {@code abi/probe.cpp}. It reads only the plain
 * C that they are written in, and fails on a declaration of any other form, so that nothing goes uncompared.
 */
final class HeaderFacts {
    private static final Pattern LINE_MARKER = Pattern.compile("# \\d+ \"(.*)\".*");
    private static final Pattern CONSTANT_MACRO = Pattern.compile("#define (?!MOCKNCCL_)(\\w+) +(\\S.*)");
    private static final Pattern INITIALIZER = Pattern.compile("\\{ ?sizeof\\((\\w+)\\).*");
    private static final Pattern DEFINITION =
            Pattern.compile("(?:typedef )?(enum|struct|union) (\\w*) ?\\{(.*)} ?(\\w*)");
    private static final Pattern CALLBACK = Pattern.compile("typedef \\w+ \\(\\*(\\w+)\\)\\(.*\\)");
    private static final Pattern ALIAS = Pattern.compile("typedef [\\w *]+[ *](\\w+)");
    private static final Pattern PROTOTYPE = Pattern.compile("[\\w *]+[ *](\\w+)\\(.*\\)");
    private static final Pattern FUNCTION_BODY = Pattern.compile("\\) \\{[^{}]*}");
    private static final Pattern NESTED_STRUCT = Pattern.compile("struct \\{(.*)} (\\w+)");
    private static final Pattern ENUMERATOR = Pattern.compile("(?:^|,) ?(\\w+)");
    private static final Pattern DECLARATOR = Pattern.compile("(\\w+)(?:\\[\\w+])?(?:,|$)");

    private final List<String> facts = new ArrayList<>();

    private HeaderFacts() {}

    /** Takes the output of {@code cc -E -dD}. */
    static List<String> in(String preprocessed) {
        HeaderFacts found = new HeaderFacts();
        StringBuilder code = new StringBuilder();
        boolean ours = false;
        for (String line : preprocessed.lines().toList()) {
            Matcher marker = LINE_MARKER.matcher(line);
            if (marker.matches()) {
                ours = marker.group(1).startsWith(Dist.INCLUDE.toString());
            } else if (ours && line.startsWith("#")) {
                found.addMacro(line);
            } else if (ours) {
                code.append(line).append(' ');
            }
        }
        String plain =
                code.toString().replaceAll("__attribute__\\(\\(\\S*\\)\\)", "").replaceAll("\\s+", " ");
        declarations(FUNCTION_BODY.matcher(plain).replaceAll(");")).forEach(found::addDeclaration);
        return found.facts;
    }

    /** Splits at the semicolons that are outside braces. */
    private static List<String> declarations(String code) {
        List<String> declarations = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int i = 0; i < code.length(); i++) {
            char c = code.charAt(i);
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
            if (c == ';' && depth == 0) {
                declarations.add(code.substring(start, i).strip());
                start = i + 1;
            }
        }
        return declarations;
    }

    private void addMacro(String line) {
        Matcher macro = CONSTANT_MACRO.matcher(line);
        if (!macro.matches()) {
            return;
        }
        String name = macro.group(1);
        Matcher initializer = INITIALIZER.matcher(macro.group(2));
        if (initializer.matches()) {
            add("INITIALIZER", name, initializer.group(1));
        } else {
            boolean renamesFunction = macro.group(2).startsWith(name + "_");
            add(renamesFunction ? "FUNCTION" : "VALUE", name);
        }
    }

    private void addDeclaration(String declaration) {
        Matcher matcher = DEFINITION.matcher(declaration);
        if (matcher.matches()) {
            addDefinition(matcher.toMatchResult());
        } else if (matcher.usePattern(CALLBACK).matches()
                || matcher.usePattern(ALIAS).matches()) {
            add("TYPE", matcher.group(1));
        } else if (matcher.usePattern(PROTOTYPE).matches()) {
            add("FUNCTION", matcher.group(1));
        } else {
            throw new IllegalArgumentException("cannot read the declaration: " + declaration);
        }
    }

    private void addDefinition(MatchResult definition) {
        String type = definition.group(4).isEmpty() ? definition.group(2) : definition.group(4);
        String body = definition.group(3);
        if (!type.isEmpty()) {
            add("TYPE", type);
            add("SIZE", type);
        }
        if (definition.group(1).equals("enum")) {
            ENUMERATOR.matcher(body).results().forEach(enumerator -> add("VALUE", enumerator.group(1)));
        } else {
            addFields(type, "", body);
        }
    }

    private void addFields(String type, String path, String body) {
        for (String member : declarations(body)) {
            Matcher nested = NESTED_STRUCT.matcher(member);
            if (nested.matches()) {
                add("FIELD", type, path + nested.group(2));
                addFields(type, path + nested.group(2) + ".", nested.group(1));
                continue;
            }
            List<MatchResult> declarators = DECLARATOR.matcher(member).results().toList();
            if (declarators.isEmpty()) {
                throw new IllegalArgumentException("cannot read the member of " + type + ": " + member);
            }
            for (MatchResult declarator : declarators) {
                add("FIELD", type, path + declarator.group(1));
                add("FIELD_TYPE", type, path + declarator.group(1));
            }
        }
    }

    private void add(String macro, String... arguments) {
        facts.add(macro + "(" + String.join(", ", arguments) + ")");
    }
}
