package org.mocknccl.fault;

/**
 * When a fault strikes: at init, or else at each operation on its target for which all of the rest holds.
 *
 * @param firstOperation with {@code lastOperation}, counted from 1 among the operations on the target
 * @param afterNs on the program's clock, since the communicator formed
 */
public record Trigger(boolean atInit, long firstOperation, long lastOperation, long afterNs, double probability) {
    /** The draw, from 0 up to 1, is the same on every rank. */
    boolean holds(long operation, long ageNs, double draw) {
        return !atInit
                && operation >= firstOperation
                && operation <= lastOperation
                && ageNs >= afterNs
                && draw < probability;
    }
}
