package org.mocknccl.generator;

import java.util.Optional;

/** A C parameter, and how it travels to Java. */
record Parameter(String type, String name, Passing passing, Optional<String> defaultValue) {
    enum Passing {
        INT,
        LONG,
        /** By address. */
        STRUCT
    }

    String declaration() {
        return declare(type, name);
    }

    boolean isStream() {
        return type.equals("cudaStream_t") || type.equals("CUstream");
    }

    static String declare(String type, String name) {
        return type + (type.endsWith("*") ? "" : " ") + name;
    }
}
