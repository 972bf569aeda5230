package org.mocknccl.ptx.runtime;

import java.util.List;

/** The caller's side of a call. */
public record CallSite(int position, List<Slot> results, List<Slot> arguments) {}
