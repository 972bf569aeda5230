package org.mocknccl.cli.output;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Writes a file that the user named. */
public final class OutputFile {
    private OutputFile() {}

    /** Unlike {@code Files.writeString}, this fails with the system's reason in its message. */
    public static void write(Path file, String text) throws IOException {
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new IOException("cannot write " + e.getMessage(), e);
        }
    }
}
