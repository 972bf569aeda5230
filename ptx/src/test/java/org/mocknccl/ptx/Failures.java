package org.mocknccl.ptx;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;

final class Failures {
    private Failures() {}

    static void assertFails(Kind kind, String words, ThrowingCallable action) {
        assertThatExceptionOfType(PtxException.class)
                .isThrownBy(action)
                .withMessageContaining(words)
                .matches(e -> e.kind() == kind, kind.name());
    }
}
