package org.mocknccl.fault;

/** One entry under a scenario's {@code faults}. The name says what it is and where it was written, for messages. */
public record InjectedFault(String name, Target target, Trigger trigger, Effect effect) {}
