package org.mocknccl.ptx.syntax;

import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** Parses numbers. */
final class Literals {
    private Literals() {}

    static boolean at(Lexer in) {
        return in.atNumber() || in.at("-") || in.at("WARP_SZ");
    }

    static Operand.Immediate immediate(Lexer in) {
        boolean negative = in.accept("-");
        Operand.Immediate value;
        try {
            value = parse(in.peek());
        } catch (NumberFormatException e) {
            throw in.error("expected a number");
        }
        in.next();
        if (!negative) {
            return value;
        }
        Type type = value.type();
        return new Operand.Immediate(type.isFloat() ? value.bits() ^ (1L << (type.bits() - 1)) : -value.bits(), type);
    }

    /** A whole number from 0 to {@code max}. */
    static long count(Lexer in, long max) {
        int position = in.position();
        Operand.Immediate value = immediate(in);
        if (value.type().isFloat() || value.bits() < 0 || value.bits() > max) {
            throw new PtxException(Kind.INVALID_PTX, position, "expected a whole number from 0 to " + max);
        }
        return value.bits();
    }

    /** An optional {@code +n} or {@code -n} after an address. */
    static long offset(Lexer in) {
        return in.accept("+") || in.at("-") ? immediate(in).bits() : 0;
    }

    private static Operand.Immediate parse(String token) {
        if (token.equals("WARP_SZ")) {
            return new Operand.Immediate(32, Type.S64);
        }
        String text = token.endsWith("U") ? token.substring(0, token.length() - 1) : token;
        char prefix = text.length() > 1 && text.charAt(0) == '0' ? Character.toLowerCase(text.charAt(1)) : ' ';
        return switch (prefix) {
            case 'f' -> digits(text, 2, 16, Type.F32);
            case 'd' -> digits(text, 2, 16, Type.F64);
            case 'x' -> digits(text, 2, 16, Type.S64);
            case 'b' -> digits(text, 2, 2, Type.S64);
            default ->
                text.contains(".") || text.contains("e") || text.contains("E")
                        ? new Operand.Immediate(Double.doubleToRawLongBits(Double.parseDouble(text)), Type.F64)
                        : digits(text, 0, prefix == ' ' ? 10 : 8, Type.S64);
        };
    }

    private static Operand.Immediate digits(String text, int start, int radix, Type type) {
        return new Operand.Immediate(Long.parseUnsignedLong(text, start, text.length(), radix), type);
    }
}
