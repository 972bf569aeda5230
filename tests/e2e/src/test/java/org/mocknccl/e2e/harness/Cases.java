package org.mocknccl.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The cases of a C program that ends in {@code RUN_CASES}, so that none can be left out of a test. */
public final class Cases {
    private Cases() {}

    public static List<String> of(String source) {
        try {
            String text = Files.readString(Path.of("src/test/c", source));
            return Pattern.compile("\\bCASE\\((\\w+)\\)")
                    .matcher(text)
                    .results()
                    .map(match -> match.group(1))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
