package org.mocknccl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the launcher script through a symlink, in a tree with a space in its path that has everything but the C libraries. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LauncherTest {
    @TempDir
    static Path directory;

    private static Path root;

    @BeforeAll
    static void install() throws IOException {
        root = directory.toRealPath().resolve("my tree");
        Path jars = Files.createDirectories(root.resolve("lib/mocknccl"));
        Path launcher = Files.createDirectories(root.resolve("bin")).resolve("mocknccl");
        Files.copy(Path.of("src/main/sh/mocknccl"), launcher, StandardCopyOption.COPY_ATTRIBUTES);
        Files.createSymbolicLink(directory.resolve("link"), launcher);
        Files.write(
                jars.resolve("cli.options"),
                Files.readAllLines(Path.of("src/main/jvm/cli.options")).stream()
                        .filter(line -> line.startsWith("-"))
                        .toList());
        Path java = Files.createDirectories(jars.resolve("runtime/bin")).resolve("java");
        Files.writeString(java, "#!/bin/bash\nexec '" + System.getProperty("java.home") + "/bin/java' \"$@\"\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(System.getProperty("java.class.path").split(":"))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(jars.resolve("mocknccl-cli.jar")), manifest).close();
    }

    @Test
    void aPlainRunBecomesTheCommand() throws Exception {
        Process process = start(
                Map.of(),
                "run",
                "--nodes",
                "2",
                "sh",
                "-c",
                "read x; echo $$ $x $MOCK_NCCL_NODES \"$1\"; exit 7",
                "-",
                "it's $a");
        process.getOutputStream().write("input\n".getBytes(UTF_8));
        process.getOutputStream().close();
        assertThat(lines(process)).containsExactly(process.pid() + " input 2 it's $a");
        assertThat(process.waitFor()).isEqualTo(7);
    }

    @Test
    void theUsersEnvironmentArrivesIntact() throws Exception {
        Map<String, String> own =
                Map.of("JAVA_TOOL_OPTIONS", "-Xjunk", "odd.name", "it's", "LD_LIBRARY_PATH", "/mine", "LC_ALL", "C");
        for (String flag : List.of("--nodes=1", "-n1")) {
            assertThat(lines(start(own, "run", flag, "--", "env")))
                    .contains("JAVA_TOOL_OPTIONS=-Xjunk", "odd.name=it's", "LC_ALL=C")
                    .contains(
                            "LD_LIBRARY_PATH=" + root + "/lib:/mine",
                            "LD_PRELOAD=libmocknccl-preload.so:libmocknccl-clock.so")
                    .anyMatch(line -> line.startsWith("PATH=") && line.endsWith(root + "/bin"))
                    .noneMatch(line -> line.startsWith("MOCKNCCL_HIDDEN") || line.startsWith("mocknccl_"));
        }
    }

    @Test
    void aFailedRankEndsTheOthersAndWhatTheyStarted() throws Exception {
        String script =
                "sleep 100 & echo $!; if [ $RANK = 1 ]; then until [ -e up ]; do :; done; exit 3; fi; : >up; wait";
        Process process = start(Map.of(), "run", "-n", "2", "--grace-s", "0.1", "--", "sh", "-c", script);
        List<String> sleepers = lines(process);
        assertThat(process.waitFor()).isEqualTo(3);
        assertThat(sleepers)
                .hasSize(2)
                .allSatisfy(pid -> assertThat(ProcessHandle.of(Long.parseLong(pid))
                                .flatMap(sleeper -> sleeper.info().command()))
                        .isEmpty());
    }

    @Test
    void signalsReachEveryRank() throws Exception {
        Process process = start(
                Map.of(),
                "run",
                "-n",
                "2",
                "--",
                "sh",
                "-c",
                "trap 'echo term; exit 0' TERM; echo up; while :; do sleep 0.1; done");
        BufferedReader out = process.inputReader();
        assertThat(List.of(out.readLine(), out.readLine())).containsOnly("up");
        process.toHandle().destroy();
        assertThat(out.lines()).containsExactly("term", "term");
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void ranksDoNotOutliveAKilledSupervisor() throws Exception {
        Path pipe = directory.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Process process = start(
                Map.of(), "run", "-n", "2", "--", "sh", "-c", "[ $RANK = 1 ] && exec echo up; exec sleep 100 >pipe");
        try (BufferedReader heldByRank = Files.newBufferedReader(pipe)) {
            assertThat(process.inputReader().readLine()).isEqualTo("up");
            process.destroyForcibly();
            assertThat(heldByRank.read()).isEqualTo(-1);
        }
    }

    @Test
    void aMissingCommandIsNamed() throws Exception {
        Process process = start(Map.of(), "run", "--", "no-such-program");
        assertThat(process.errorReader().lines())
                .containsExactly("mocknccl: no-such-program: command not found, or not executable");
        assertThat(process.waitFor()).isEqualTo(127);
    }

    private static Process start(Map<String, String> environment, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(directory.resolve("link").toString());
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().putAll(environment);
        return builder.start();
    }

    private static List<String> lines(Process process) {
        return process.inputReader().lines().toList();
    }
}
