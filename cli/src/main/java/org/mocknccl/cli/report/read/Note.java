package org.mocknccl.cli.report.read;

/** An instant event, such as an injected fault or a diagnosis. */
public record Note(long atUs, String text) {}
