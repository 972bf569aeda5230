package org.mocknccl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import org.mocknccl.cli.launch.Installation;
import org.mocknccl.model.config.ConfigException;
import org.mocknccl.os.Limits;

/** The mocknccl command. Bad input ends it with one line on stderr and status 2. */
public final class Main {
    private static final int BAD_INPUT = 2;

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        var out = new PrintWriter(System.out, true, UTF_8);
        var err = new PrintWriter(System.err, true, UTF_8);
        try {
            System.exit(execute(arguments, Installation.usersEnvironment(), out, err));
        } catch (OutOfMemoryError error) {
            String limit = Limits.behind(error);
            err.println("mocknccl: " + (limit != null ? limit : error + Limits.underAddressLimit()));
            System.exit(BAD_INPUT);
        }
    }

    static int execute(String[] arguments, Map<String, String> environment, PrintWriter out, PrintWriter err)
            throws InterruptedException {
        RunOptions plain = RunOptions.ofPlain(List.of(arguments));
        if (plain == null) {
            return Commands.execute(arguments, environment, out, err);
        }
        try {
            return new Run(plain, out, err).in(environment);
        } catch (ConfigException | IOException error) {
            return refuse(error, err);
        }
    }

    static int refuse(Exception error, PrintWriter err) {
        err.println("mocknccl: " + error.getMessage());
        return BAD_INPUT;
    }
}
