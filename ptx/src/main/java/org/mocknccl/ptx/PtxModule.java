package org.mocknccl.ptx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.mocknccl.ptx.compile.ThreadOrder;
import org.mocknccl.ptx.contract.Allocator;
import org.mocknccl.ptx.contract.MemoryMap;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.fatbin.Cubin;
import org.mocknccl.ptx.syntax.ModuleIndex;
import org.mocknccl.ptx.syntax.Source;

/** Indexed PTX text, shared by all devices and safe for any thread. The text lies off the heap until it is closed. */
public final class PtxModule implements AutoCloseable {
    final ModuleIndex index;

    /** Only tests choose another, before they compile a kernel. */
    ThreadOrder threadOrder = ThreadOrder.FASTEST;

    private final Arena arena;
    private final Map<String, Kernel> kernels = new HashMap<>();

    private PtxModule(Arena arena, ModuleIndex index) {
        this.arena = arena;
        this.index = index;
    }

    public static PtxModule of(String text) {
        return of(MemorySegment.ofArray(text.getBytes(StandardCharsets.UTF_8)));
    }

    /** Copies the text, which ends at the segment's end or its first NUL. Throws {@link Kind#INVALID_PTX}. */
    public static PtxModule of(MemorySegment text) {
        if (text.byteSize() > Source.MAX_BYTES) {
            throw new PtxException(Kind.INVALID_PTX, "the PTX is longer than " + Source.MAX_BYTES + " bytes");
        }
        return load(arena -> arena.allocate(text.byteSize()).copyFrom(text));
    }

    /** Copies the PTX that a cubin keeps as text. Throws {@link Kind#NO_PTX} if it keeps none. */
    public static PtxModule ofCubin(MemorySegment cubin) {
        return load(arena -> Cubin.ptx(cubin, arena, Source.MAX_BYTES));
    }

    static PtxModule load(java.util.function.Function<Arena, MemorySegment> reader) {
        Arena arena = Arena.ofShared();
        Source source = new Source(MemorySegment.NULL);
        try {
            source = new Source(reader.apply(arena));
            return new PtxModule(arena, new ModuleIndex(source));
        } catch (PtxException e) {
            PtxException located = source.locate(e);
            arena.close();
            throw located;
        }
    }

    /** The architecture that the text was written for, such as 90. */
    public int architecture() {
        return index.architecture();
    }

    public Set<String> kernelNames() {
        return index.kernelNames();
    }

    /** See {@link Kernel#isEmpty}. */
    public boolean hasEmptyKernel() {
        return kernelNames().stream().anyMatch(name -> index.isEmptyAt(index.positionOf(name)));
    }

    /** Finds a kernel by its mangled name, without parsing its body. */
    public synchronized Optional<Kernel> kernel(String name) {
        if (!kernels.containsKey(name) && kernelNames().contains(name)) {
            try {
                kernels.put(name, new Kernel(this, name));
            } catch (PtxException e) {
                throw index.source().locate(e).within("kernel " + name);
            }
        }
        return Optional.ofNullable(kernels.get(name));
    }

    /**
     * Gives the module its own variables on one device.
     *
     * @param printer takes the output of each {@code printf}, on whichever thread runs the block
     */
    public ModuleInstance instantiate(MemoryMap memory, Allocator allocator, Consumer<String> printer) {
        return new ModuleInstance(this, memory, allocator, printer, null);
    }

    /** Frees the text. No kernel of the module may be running, or be used afterwards. */
    @Override
    public void close() {
        arena.close();
    }
}
