package org.mocknccl.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** One run of the command inside the test's JVM. */
record Invocation(int status, String out, String err) {
    static Invocation of(String words) {
        return of(Map.of(), words);
    }

    static Invocation of(Map<String, String> environment, String words) {
        System.setProperty("mocknccl.root", "/usr/local");
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        try {
            int status = Main.execute(words.split(" ", -1), environment, new PrintWriter(out), new PrintWriter(err));
            return new Invocation(status, out.toString(), err.toString());
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
