package org.mocknccl.ptx.syntax;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/**
 * Cuts text into tokens: names, numbers, {@code .words}, strings and single marks. A dot always starts a new token,
 * except in a number. The text is read through a small window, and ends at its first NUL.
 */
final class Lexer {
    static final int MAX_NESTING = 64;
    private static final int MAX_TOKEN_BYTES = 1 << 16;
    private static final int WINDOW_BYTES = 1 << 13;

    private final Source source;
    private final byte[] window = new byte[WINDOW_BYTES];
    private final StringBuilder spelling = new StringBuilder();
    private int windowStart;
    private int windowLength;
    private int cursor;
    private int position;
    private int tokens;
    private String token = "";

    Lexer(Source source, int position) {
        this.source = source;
        cursor = position;
        scan();
    }

    /** The current token; empty at the end. */
    String peek() {
        return token;
    }

    int position() {
        return position;
    }

    /** How many it has made so far. */
    int tokens() {
        return tokens;
    }

    boolean atEnd() {
        return token.isEmpty();
    }

    boolean at(String expected) {
        return token.equals(expected);
    }

    boolean atDotWord() {
        return token.startsWith(".");
    }

    boolean atNumber() {
        return !atEnd() && isDigit(token.charAt(0));
    }

    String next() {
        if (atEnd()) {
            throw error("the text ends too early");
        }
        String current = token;
        scan();
        return current;
    }

    boolean accept(String expected) {
        boolean found = at(expected);
        if (found) {
            scan();
        }
        return found;
    }

    void expect(String expected) {
        if (!accept(expected)) {
            throw error("expected " + expected);
        }
    }

    String name() {
        if (atEnd() || atNumber() || !isNamePart(token.charAt(0))) {
            throw error("expected a name");
        }
        return next();
    }

    void skipStatement() {
        skipTo(';');
        expect(";");
    }

    /** Skips a directive that ends with its line. */
    void skipLine() {
        cursor = find('\n', cursor);
        scan();
    }

    /** Moves on to the next {@code mark} without making tokens. */
    void skipTo(char mark) {
        cursor = position;
        while (charAt(cursor) != mark && charAt(cursor) != 0) {
            cursor = afterItem(cursor);
        }
        scan();
    }

    /** Skips from the current opening brace past its match. Indexing a module spends its time here. */
    void skipBraces() {
        int at = position;
        int depth = 0;
        do {
            at = findBraceOrQuote(at);
            int c = charAt(at);
            if (c == 0) {
                throw error("this brace is never closed");
            }
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
            at = afterItem(at);
        } while (depth > 0);
        cursor = at;
        scan();
    }

    PtxException error(String cause) {
        return new PtxException(Kind.INVALID_PTX, position, cause);
    }

    private int findBraceOrQuote(int from) {
        int at = from;
        while (charAt(at) != 0) {
            for (int i = at - windowStart; i < windowLength; i++) {
                byte c = window[i];
                if (c == '{' || c == '}' || c == '/' || c == '"' || c == 0) {
                    return windowStart + i;
                }
            }
            at = windowStart + windowLength;
        }
        return at;
    }

    private void scan() {
        int c = charAt(cursor);
        while (c != 0 && (c <= ' ' || startsComment(cursor))) {
            cursor = afterItem(cursor);
            c = charAt(cursor);
        }
        position = cursor;
        spelling.setLength(0);
        if (c != 0) {
            spelling.append((char) c);
            cursor = afterItem(cursor);
        }
        if (c == '.' || isNamePart(c)) {
            scanRestOfWord(c);
        }
        token = spelling.toString();
        tokens++;
    }

    private void scanRestOfWord(int first) {
        for (int c = charAt(cursor); continuesWord(first, c); c = charAt(++cursor)) {
            if (spelling.append((char) c).length() > MAX_TOKEN_BYTES) {
                throw error("a token is longer than " + MAX_TOKEN_BYTES + " bytes");
            }
        }
    }

    private boolean continuesWord(int first, int c) {
        if (c == '+' || c == '-') {
            return isDigit(first) && spelling.toString().matches("[0-9.]+[eE]");
        }
        return isNamePart(c) || (c == '.' && isDigit(first)) || (c == ':' && first == '.');
    }

    /** The position after the comment, string or single character at {@code at}. */
    private int afterItem(int at) {
        if (charAt(at) == '"') {
            int end = at + 1;
            while (charAt(end) != '"' && charAt(end) != 0) {
                end += charAt(end) == '\\' && charAt(end + 1) != 0 ? 2 : 1;
            }
            return charAt(end) == 0 ? end : end + 1;
        }
        if (!startsComment(at)) {
            return at + 1;
        }
        if (charAt(at + 1) == '/') {
            return find('\n', at);
        }
        int star = find('*', at + 2);
        while (charAt(star) != 0 && charAt(star + 1) != '/') {
            star = find('*', star + 1);
        }
        return charAt(star) == 0 ? star : star + 2;
    }

    private boolean startsComment(int at) {
        return charAt(at) == '/' && (charAt(at + 1) == '/' || charAt(at + 1) == '*');
    }

    private int find(char mark, int from) {
        int at = from;
        while (charAt(at) != mark && charAt(at) != 0) {
            at++;
        }
        return at;
    }

    private int charAt(int at) {
        if (at < windowStart || at >= windowStart + windowLength) {
            if (at >= source.length()) {
                return 0;
            }
            windowStart = at;
            windowLength = Math.min(WINDOW_BYTES, source.length() - at);
            MemorySegment.copy(source.text(), ValueLayout.JAVA_BYTE, at, window, 0, windowLength);
        }
        return window[at - windowStart] & 0xff;
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isNamePart(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' || c == '%';
    }
}
