package org.mocknccl.transport;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.mocknccl.status.NcclException;

/** Picks the network interface that peers are told to use, by NCCL's rules. */
public final class Interfaces {
    /** An address of a running interface. */
    public record Candidate(String name, InetAddress address, int prefixBits) {
        boolean sharesSubnet(InetAddress other) {
            byte[] own = address.getAddress();
            byte[] theirs = other.getAddress();
            return own.length == theirs.length
                    && IntStream.range(0, prefixBits)
                            .allMatch(bit -> ((own[bit / 8] ^ theirs[bit / 8]) & (0x80 >> (bit % 8))) == 0);
        }
    }

    private Interfaces() {}

    /**
     * The first candidate of the first class that has one.
     *
     * @param names {@code NCCL_SOCKET_IFNAME}
     * @param rendezvous the fixed meeting address, if there is one and it resolves
     */
    public static Candidate choose(List<Candidate> all, @Nullable String names, @Nullable InetAddress rendezvous) {
        boolean named = names != null && names.length() > 1;
        List<Predicate<Candidate>> classes = names != null && named
                ? List.of(matching(names))
                : List.of(
                        matching("ib"),
                        candidate -> rendezvous != null && candidate.sharesSubnet(rendezvous),
                        matching("^docker,lo,virbr"),
                        matching("docker"),
                        matching("lo"),
                        matching("virbr"));
        for (Predicate<Candidate> wanted : classes) {
            for (Candidate candidate : all) {
                if (wanted.test(candidate)) {
                    return candidate;
                }
            }
        }
        throw NcclException.invalidUsage("Bootstrap : no socket interface found"
                + (named
                        ? " (NCCL_SOCKET_IFNAME=" + names + " matches none of "
                                + all.stream().map(Candidate::name).distinct().toList() + ")"
                        : ""));
    }

    /** In the system's order, which lists all IPv4 addresses first. */
    public static List<Candidate> ofThisHost() {
        var all = new ArrayList<Candidate>();
        try {
            List<NetworkInterface> interfaces = Collections.list(NetworkInterface.getNetworkInterfaces());
            interfaces.sort((a, b) -> Integer.compare(a.getIndex(), b.getIndex()));
            for (NetworkInterface each : interfaces) {
                for (InterfaceAddress bound :
                        each.isUp() ? each.getInterfaceAddresses().reversed() : List.<InterfaceAddress>of()) {
                    // Rebuilt from its bytes to drop the scope, which means nothing on another host.
                    InetAddress address =
                            InetAddress.getByAddress(bound.getAddress().getAddress());
                    if (address instanceof Inet4Address || !address.isLinkLocalAddress()) {
                        all.add(new Candidate(each.getName(), address, bound.getNetworkPrefixLength()));
                    }
                }
            }
        } catch (IOException e) {
            throw NcclException.invalidUsage("Bootstrap : no socket interface found (" + e.getMessage() + ")");
        }
        all.sort((a, b) -> Boolean.compare(a.address() instanceof Inet6Address, b.address() instanceof Inet6Address));
        return all;
    }

    private static Predicate<Candidate> matching(String list) {
        boolean excluding = list.startsWith("^");
        String rest = list.substring(excluding ? 1 : 0);
        boolean exact = rest.startsWith("=");
        List<String> entries = Stream.of(rest.substring(exact ? 1 : 0).split(",", -1))
                .map(entry -> entry.contains(":") ? entry.substring(0, entry.indexOf(':')) : entry)
                .filter(entry -> !entry.isEmpty())
                .toList();
        return candidate -> excluding
                != entries.stream()
                        .anyMatch(entry -> exact
                                ? candidate.name().equals(entry)
                                : candidate.name().startsWith(entry));
    }
}
