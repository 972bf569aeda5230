package org.mocknccl.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InterfacesTest {
    private static final List<Interfaces.Candidate> ALL = List.of(
            candidate("lo", "127.0.0.1"),
            candidate("docker0", "192.0.2.1"),
            candidate("eth0", "198.51.100.1"),
            candidate("eth10", "203.0.113.1"),
            candidate("eth1", "198.18.0.1"));

    private static Interfaces.Candidate candidate(String name, String address) {
        return new Interfaces.Candidate(name, InetAddress.ofLiteral(address), 24);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "|eth0",
                "eth1|eth10",
                "=eth1|eth1",
                "eth1,eth0|eth0",
                "^docker0|lo",
                "^lo,docker|eth0",
                "^=lo,docker|docker0",
                "l|eth0"
            })
    void followsNcclsRules(String names, String chosen) {
        assertThat(Interfaces.choose(ALL, names, null).name()).isEqualTo(chosen);
    }

    @Test
    void prefersInfinibandAndThenTheSubnetOfTheRendezvous() {
        InetAddress rendezvous = InetAddress.ofLiteral("203.0.113.9");
        assertThat(Interfaces.choose(ALL, null, rendezvous).name()).isEqualTo("eth10");
        var withIb = new ArrayList<>(ALL);
        withIb.add(candidate("ib0", "198.19.0.1"));
        assertThat(Interfaces.choose(withIb, null, rendezvous).name()).isEqualTo("ib0");
        assertThat(Interfaces.choose(ALL.subList(0, 2), null, null).name()).isEqualTo("docker0");
    }

    @Test
    void noMatchListsWhatThereIs() {
        assertThatThrownBy(() -> Interfaces.choose(ALL, "=eth", null))
                .hasMessageStartingWith("Bootstrap : no socket interface found")
                .hasMessageContaining("eth10");
    }
}
