package org.mocknccl.ptx.syntax;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

/** PTX's fundamental and packed types. */
public enum Type {
    PRED(1),
    B8(8),
    B16(16),
    B32(32),
    B64(64),
    U8(8),
    U16(16),
    U32(32),
    U64(64),
    S8(8),
    S16(16),
    S32(32),
    S64(64),
    F16(16),
    F16X2(32),
    BF16(16),
    BF16X2(32),
    TF32(32),
    F32(32),
    F64(64),
    E4M3X2(16),
    E5M2X2(16);

    private static final Map<String, Type> BY_NAME = new HashMap<>();

    static {
        for (Type type : values()) {
            BY_NAME.put("." + type.name().toLowerCase(Locale.ROOT), type);
        }
    }

    private final int bits;

    Type(int bits) {
        this.bits = bits;
    }

    /** The type that a word such as {@code .u32} names, or null. */
    public static @Nullable Type named(String dotWord) {
        return BY_NAME.get(dotWord);
    }

    public static Type integer(int bits, boolean signed) {
        return switch (bits) {
            case 8 -> signed ? S8 : U8;
            case 16 -> signed ? S16 : U16;
            case 32 -> signed ? S32 : U32;
            case 64 -> signed ? S64 : U64;
            default -> throw new PtxException(Kind.UNSUPPORTED, "there is no integer of " + bits + " bits");
        };
    }

    public int bits() {
        return bits;
    }

    public int bytes() {
        return (bits + 7) / 8;
    }

    /** Whether the JVM holds it in a long. All other types are held in an int. */
    public boolean isWide() {
        return bits == 64;
    }

    public boolean isSigned() {
        return this == S8 || this == S16 || this == S32 || this == S64;
    }

    public boolean isFloat() {
        return compareTo(F16) >= 0;
    }

    public int lanes() {
        return this == F16X2 || this == BF16X2 || this == E4M3X2 || this == E5M2X2 ? 2 : 1;
    }
}
