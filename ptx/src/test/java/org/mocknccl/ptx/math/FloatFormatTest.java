package org.mocknccl.ptx.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Checks the one general rounding routine against the JDK's own, and against exact arithmetic. */
class FloatFormatTest {
    private final Random random = new Random(1);

    @Test
    void roundsAsTheJdkDoes() {
        for (int i = 0; i < 100_000; i++) {
            // Few fraction bits make ties common.
            double value = Math.scalb((double) (random.nextInt() >> random.nextInt(32)), random.nextInt(-190, 110));
            assertThat(FloatFormat.encode(value, FloatFormat.F32, 0)).isEqualTo(Float.floatToIntBits((float) value));
            float single = (float) value;
            assertThat((short) FloatFormat.encode(single, FloatFormat.F16, 0)).isEqualTo(Float.floatToFloat16(single));
        }
    }

    @Test
    void decodesEveryHalf() {
        for (int bits = 0; bits < 1 << 16; bits++) {
            Double half = (double) Float.float16ToFloat((short) bits);
            Double brain = (double) Float.intBitsToFloat(bits << 16);
            assertThat((Double) FloatFormat.decode(bits, FloatFormat.F16, 0)).isEqualTo(half);
            assertThat((Double) FloatFormat.decode(bits, FloatFormat.BF16, 0)).isEqualTo(brain);
        }
    }

    @Test
    void directedFmaBracketsTheExactResult() {
        for (int i = 0; i < 20_000; i++) {
            float a = randomFloat();
            float b = randomFloat();
            float c = randomFloat();
            BigDecimal exact = new BigDecimal(a).multiply(new BigDecimal(b)).add(new BigDecimal(c));
            float down = fma(a, b, c, Rounding.DOWN);
            float up = fma(a, b, c, Rounding.UP);
            assertThat(exact).isBetween(new BigDecimal(down), new BigDecimal(up));
            assertThat(up).isEqualTo(exact.compareTo(new BigDecimal(down)) == 0 ? down : Math.nextUp(down));
            assertThat(fma(a, b, c, Rounding.TO_ZERO)).isEqualTo(exact.signum() < 0 ? up : down);
            assertThat(fma(a, b, c, Rounding.NEAREST_EVEN)).isEqualTo(Math.fma(a, b, c));
        }
    }

    private float randomFloat() {
        return Math.scalb(random.nextFloat() - 0.5f, random.nextInt(-60, 60));
    }

    private static float fma(float a, float b, float c, int mode) {
        return Float.intBitsToFloat(FloatFormat.encode(NarrowArithmetic.fma(a, b, c, mode), FloatFormat.F32, mode));
    }
}
