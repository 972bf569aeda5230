package org.mocknccl.ptx.syntax;

import org.jspecify.annotations.Nullable;

/** PTX's state spaces. */
public enum Space {
    REG,
    PARAM,
    LOCAL,
    SHARED,
    GLOBAL,
    CONST,
    GENERIC;

    /** The space that a word such as {@code .shared} names, or null. A cluster is always one block. */
    public static @Nullable Space named(String dotWord) {
        return switch (dotWord) {
            case ".reg" -> REG;
            case ".param", ".param::entry", ".param::func" -> PARAM;
            case ".local" -> LOCAL;
            case ".shared", ".shared::cta", ".shared::cluster" -> SHARED;
            case ".global" -> GLOBAL;
            case ".const" -> CONST;
            default -> null;
        };
    }
}
