package org.mocknccl.cli.report.analysis;

import org.mocknccl.cli.report.read.Rank;

/** A rank that was the last to arrive at some launches, and the real time that this cost all its peers together. */
public record Latecomer(Rank rank, int launches, double othersWaitedUs) {}
