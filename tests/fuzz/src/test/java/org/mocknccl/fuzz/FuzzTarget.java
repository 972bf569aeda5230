package org.mocknccl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A parser with its contract. {@code make test} holds it to that on seeded mutations, and {@code make fuzz} on what
 * Jazzer derives from the same seeds.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class FuzzTarget {
    protected static final Path SOURCE = Path.of(System.getProperty("mocknccl.source"));

    private static final int MUTATIONS = 250;

    protected Path directory;

    /** Sound inputs, which between them use all of the format. */
    protected abstract List<byte[]> seeds() throws IOException;

    /** Inputs that once broke the contract. */
    protected List<byte[]> pastFailures() {
        return List.of();
    }

    /** Whether the parser takes the input. It throws if the parser neither does so nor refuses as it is meant to. */
    protected abstract boolean accepts(byte[] input) throws IOException;

    protected static List<byte[]> utf8(String... texts) {
        return Stream.of(texts)
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toList();
    }

    @BeforeAll
    void makeDirectory(@TempDir Path temporary) {
        directory = temporary;
    }

    @Test
    void acceptsItsSeeds() throws IOException {
        for (byte[] seed : seeds()) {
            assertThat(check(seed))
                    .as(() -> new String(seed, StandardCharsets.UTF_8))
                    .isTrue();
        }
    }

    @Test
    void acceptsOrRefusesDamagedInput() throws IOException {
        List<Boolean> verdicts = Stream.concat(
                        pastFailures().stream(),
                        Stream.generate(new Mutator(seeds())::next).limit(MUTATIONS))
                .map(this::check)
                .toList();

        assertThat(verdicts).contains(true, false);
    }

    /** Jazzer applies the timeout to each input, and {@code make fuzz} keeps JUnit from applying it to the run. */
    @EnabledIfEnvironmentVariable(named = "JAZZER_FUZZ", matches = "1")
    @Timeout(30)
    @MethodSource("seeds")
    @FuzzTest
    void fuzz(byte[] input) throws IOException {
        var _ = accepts(input);
    }

    private boolean check(byte[] input) {
        try {
            return accepts(input);
        } catch (IOException | RuntimeException | Error e) {
            throw new AssertionError(
                    "on the input, in Base64, " + Base64.getEncoder().encodeToString(input), e);
        }
    }
}
