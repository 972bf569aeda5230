package org.mocknccl.trace;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a launch when it begins, so that a crash leaves it behind, and writes over it when it ends. */
final class Track implements RankTrace {
    private record Begun(RingFile.Entry entry, long beginUs, String description) {}

    private final RingFile file;
    private final Events events;
    private final int id;
    private final RingFile.Entry name;
    private final Map<Long, Begun> begun = new HashMap<>();

    Track(Trace.Output output, int id, String nameEvent) {
        file = output.file();
        events = output.events();
        this.id = id;
        name = RingFile.Entry.label(nameEvent);
        // A rank that never launches anything must show too: it may be the one that the others wait for.
        file.hold(name);
        file.release(name);
    }

    @Override
    public synchronized void begin(long launch, List<TracedCall> calls) {
        long nowUs = events.nowUs();
        String description = events.describeLaunch(id, nowUs, launch, calls);
        var entry = new RingFile.Entry(Events.begun(description), Events.ENDING_BYTES);
        begun.put(launch, new Begun(entry, nowUs, description));
        file.hold(name);
        file.hold(entry);
    }

    @Override
    public synchronized void end(long launch, long waitedNs, long modelledNs, Outcome outcome) {
        Begun open = begun.remove(launch);
        if (open == null) {
            return;
        }
        long durationUs = events.nowUs() - open.beginUs();
        file.rewrite(open.entry(), Events.ended(open.description(), durationUs, waitedNs, modelledNs, outcome));
        releaseWithName(open.entry());
    }

    @Override
    public synchronized void note(String text) {
        var entry = new RingFile.Entry(events.note(id, text), 0);
        file.hold(name);
        file.hold(entry);
        releaseWithName(entry);
    }

    /** In this order, the name stays in the file for as long as any event of the track does. */
    private void releaseWithName(RingFile.Entry entry) {
        file.forget(entry);
        if (begun.isEmpty()) {
            file.release(name);
        }
    }
}
