package org.mocknccl.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Host;

/** A process made of a map and two strings. */
@SuppressWarnings("JdkObsolete") // Several threads write.
public final class FakeHost implements Host {
    private final Map<String, String> environment;
    private final StringBuffer stdout = new StringBuffer();
    private final StringBuffer stderr = new StringBuffer();

    /** The place in the code from which the next calls come. */
    public volatile String line = "";

    public volatile Runnable beforeCopyPastCaches = () -> {};

    public FakeHost(Map<String, String> environment) {
        this.environment = new ConcurrentHashMap<>(environment);
        this.environment.putIfAbsent("NCCL_SOCKET_IFNAME", "lo");
        this.environment.putIfAbsent("NCCL_CONF_FILE", "/dev/null");
    }

    public String stdout() {
        return stdout.toString();
    }

    public String stderr() {
        return stderr.toString();
    }

    @Override
    public Map<String, String> environment() {
        return environment;
    }

    @Override
    public void setEnvironmentDefault(String name, String value) {
        environment.putIfAbsent(name, value);
    }

    @Override
    public String hostName() {
        return "box.example";
    }

    @Override
    public int threadId() {
        return 7;
    }

    @Override
    public void writeStdout(String text) {
        stdout.append(text);
    }

    @Override
    public void writeStderr(String text) {
        stderr.append(text);
    }

    @Override
    public void call(long function, long first, long second, long third) {
        throw new UnsupportedOperationException("there is no C here");
    }

    @Override
    public String stderrName() {
        return toString();
    }

    @Override
    public void exitAbruptly(int status) {
        throw new UnsupportedOperationException("it would end the tests");
    }

    @Override
    public long returnAddress() {
        return 0;
    }

    @Override
    public String pythonLine() {
        return line;
    }

    @Override
    public void withoutPythonLock(Runnable wait) {
        wait.run();
    }

    @Override
    public void keepSocketFromChildren(int localPort, int remotePort) {}

    @Override
    public void endSilentSockets(long limitMs) {}

    @Override
    public void copyPastCaches(long from, long to, long bytes) {
        beforeCopyPastCaches.run();
        AddressSpace.copy(from, to, bytes);
    }
}
