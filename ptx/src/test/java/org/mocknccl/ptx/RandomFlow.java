package org.mocknccl.ptx;

import java.util.SplittableRandom;

/**
 * Writes a kernel of random integer code, with nested branches, loops and early exits that differ between threads. Its values
 * are often linear in the thread's index, and often wrap. Each thread has a word of its own in each row of the output.
 */
final class RandomFlow {
    static final int ROWS = 12;
    private static final int REGISTERS = 4;
    private static final long[] EDGES = {0, 1, 2, 7, 64, -1, -40, 0x7fffffe0, 0xffffffe0L, Long.MAX_VALUE - 40};

    private final SplittableRandom random;
    private final StringBuilder text = new StringBuilder();
    private int labels;

    private RandomFlow(long seed) {
        random = new SplittableRandom(seed);
    }

    static String kernel(long seed) {
        return new RandomFlow(seed).write();
    }

    private String write() {
        text.append("""
                .entry k(.param .u64 out, .param .u64 rowBytes) {
                  .reg .b32 %r<4>, %n<4>, %i, %t, %x, %first; .reg .b64 %d<4>, %out, %row, %a; .reg .pred %p;
                  ld.param.u64 %out, [out]; ld.param.u64 %row, [rowBytes]; mov.u32 %x, %ntid.x; mad.lo.u32 %t, %tid.y, %x, %tid.x;
                  mul.lo.u32 %first, %x, %ntid.y; mul.lo.u32 %first, %first, %ctaid.x; add.u32 %i, %first, %t;
                """);
        for (int i = 0; i < REGISTERS; i++) {
            text.append("mad.lo.u32 %%r%d, %%i, %d, %d; ".formatted(i, i, (int) edge()));
            text.append("mad.wide.u32 %%d%d, %%i, %d, %d;\n".formatted(i, i, edge()));
        }
        statements(0);
        for (int i = 0; i < REGISTERS; i++) {
            access("st.global.u32 [%a], %r" + i, i, 4);
            access("st.global.u64 [%a], %d" + i, REGISTERS + i, 8);
        }
        return text.append("}").toString();
    }

    private void statements(int depth) {
        for (int left = random.nextInt(2, depth == 0 ? 20 : 6); left > 0; left--) {
            switch (random.nextInt(depth < 3 ? 0 : 3, 14)) {
                case 0, 1 -> branch(depth);
                case 2 -> loop(depth);
                case 3 -> condition(any("@%p", "@!%p") + (random.nextInt(8) == 0 ? " exit" : " not.b32 %r0, %r1"));
                case 4, 5 -> memory();
                default -> arithmetic();
            }
        }
    }

    private void branch(int depth) {
        int label = labels++;
        condition("@%p bra else" + label);
        statements(depth + 1);
        text.append("bra end%d; else%<d:\n".formatted(label));
        statements(depth + 1);
        text.append("end%d:\n".formatted(label));
    }

    private void loop(int depth) {
        int label = labels++;
        String passes = depth == 0 && random.nextBoolean()
                ? "setp.eq.u32 %p, %t, 9; selp.u32 N, 3000, 1, %p"
                : any("mov.u32 N, 3", "and.b32 N, " + r() + ", 7", "shr.u32 N, %t, 5");
        text.append(passes.replace("N", "%n" + depth)).append("; again" + label + ":\n");
        statements(depth + 1);
        text.append(
                "sub.s32 %%n%d, %%n%<d, 1; setp.gt.s32 %%p, %%n%<d, 0; @%%p bra again%d;\n".formatted(depth, label));
    }

    private void condition(String use) {
        String relation = "setp." + any("lt", "le", "eq", "ne", "gt", "ge") + "." + any("s", "u");
        text.append(any(
                relation + "32 %p, " + r() + ", " + anyInt(),
                relation + "64 %p, " + d() + ", " + anyLong(),
                relation + "32 %p, %t, " + random.nextInt(100)));
        text.append("; ").append(use).append(";\n");
    }

    private void memory() {
        int row = random.nextInt(4);
        int bytes = 1 << row;
        String type = any("s", "u") + Byte.SIZE * bytes;
        String value = bytes == 8 || random.nextInt(4) == 0 ? d() : r();
        access(
                any("ld.global.T V, [%a]", "st.global.T [%a], V", "st.global.T [%a], 5")
                        .replace("T", type)
                        .replace("V", value),
                2 * REGISTERS + row,
                bytes);
    }

    private void access(String instruction, int row, int bytes) {
        text.append("mad.lo.u64 %%a, %%row, %d, %%out; mad.wide.u32 %%a, %%i, %d, %%a; %s;\n"
                .formatted(row, bytes, instruction));
    }

    private void arithmetic() {
        String sign = any("s", "u");
        String both = any("add", "sub", "mul.lo", "div", "rem", "min") + "." + sign;
        text.append(any(
                both + "32 " + r() + ", " + r() + ", " + anyInt(),
                both + "64 " + d() + ", " + d() + ", " + anyLong(),
                "mad.lo." + sign + "32 " + r() + ", " + r() + ", " + anyInt() + ", " + anyInt(),
                "mad.wide." + sign + "32 " + d() + ", " + r() + ", " + anyInt() + ", " + anyLong(),
                "cvt." + any("s", "u") + "64." + sign + "32 " + d() + ", " + r(),
                "cvt.u32.u64 " + r() + ", " + d(),
                "shl.b32 " + r() + ", " + r() + ", " + random.nextInt(40),
                "shl.b64 " + d() + ", " + d() + ", " + random.nextInt(70),
                any("neg.s", "not.b", "mov.b") + any("32 " + r() + ", " + r(), "64 " + d() + ", " + d()),
                "mov.b32 " + r() + ", " + any("%t", "%ctaid.x", "%laneid", Integer.toString((int) edge()))));
        text.append(";\n");
    }

    private String anyInt() {
        return any(r(), Integer.toString((int) edge()));
    }

    private String anyLong() {
        return any(d(), Long.toString(edge()));
    }

    private long edge() {
        return EDGES[random.nextInt(EDGES.length)];
    }

    private String r() {
        return "%r" + random.nextInt(REGISTERS);
    }

    private String d() {
        return "%d" + random.nextInt(REGISTERS);
    }

    private String any(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
