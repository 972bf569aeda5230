package org.mocknccl.ptx;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.Allocator;
import org.mocknccl.ptx.contract.MemoryMap;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.contract.Range;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.Environment;
import org.mocknccl.ptx.syntax.Initialiser;
import org.mocknccl.ptx.syntax.Space;
import org.mocknccl.ptx.syntax.Variable;

/** A module on one device. Each variable is allocated and initialised when it is first needed. Safe for any thread. */
public final class ModuleInstance {
    final PtxModule module;
    private final MemoryMap memory;
    private final Allocator allocator;
    private final Consumer<String> printer;
    private final @Nullable ModuleInstance ownerOfManaged;
    private final IdentityHashMap<Variable, Range> ranges = new IdentityHashMap<>();

    ModuleInstance(
            PtxModule module,
            MemoryMap memory,
            Allocator allocator,
            Consumer<String> printer,
            @Nullable ModuleInstance ownerOfManaged) {
        this.ownerOfManaged = ownerOfManaged;
        this.module = module;
        this.memory = memory;
        this.allocator = allocator;
        this.printer = printer;
    }

    /** An instance with variables of its own, except that it uses this one's {@code .managed} ones. */
    public ModuleInstance sharingManaged(Allocator ownAllocator) {
        return new ModuleInstance(module, memory, ownAllocator, printer, this);
    }

    /** The memory of a {@code .global} or {@code .const} variable, by its mangled name. */
    public Optional<Range> variable(String name) {
        Variable variable = module.index.variable(name);
        if (variable == null || !isInDeviceMemory(variable)) {
            return Optional.empty();
        }
        try {
            return Optional.of(rangeOf(variable));
        } catch (PtxException e) {
            throw module.index.source().locate(e).within("variable " + name);
        }
    }

    Environment environment(List<Variable> variables) {
        List<Long> addresses = new ArrayList<>();
        for (Variable variable : variables) {
            addresses.add(rangeOf(variable).address());
        }
        return new Environment(memory, addresses, printer);
    }

    /** Initialises the variable and all that it points to, which may point back. If one fails, none counts as done. */
    @SuppressWarnings("restricted")
    private synchronized Range rangeOf(Variable variable) {
        List<Variable> fresh = new ArrayList<>();
        try {
            Range range = allocate(variable, fresh);
            for (int i = 0; i < fresh.size(); i++) {
                Range target = allocate(fresh.get(i), fresh);
                MemorySegment bytes = MemorySegment.ofAddress(target.address()).reinterpret(target.sizeBytes());
                Initialiser.fill(module.index.source(), fresh.get(i), bytes, name -> addressOf(name, fresh));
            }
            return range;
        } catch (PtxException e) {
            fresh.forEach(ranges::remove);
            throw e;
        }
    }

    private Range allocate(Variable variable, List<Variable> fresh) {
        if (variable.managed() && ownerOfManaged != null) {
            return ownerOfManaged.rangeOf(variable);
        }
        Range range = ranges.get(variable);
        if (range != null) {
            return range;
        }
        if (variable.external()) {
            throw new PtxException(Kind.UNSUPPORTED, variable.name() + " is defined in another module");
        }
        long address = allocator.allocate(Math.max(1, variable.sizeBytes()), variable.alignmentBytes());
        if (address == 0) {
            throw new PtxException(
                    Kind.OUT_OF_MEMORY,
                    "no memory is left for the " + variable.sizeBytes() + " bytes of " + variable.name());
        }
        range = new Range(address, variable.sizeBytes());
        ranges.put(variable, range);
        fresh.add(variable);
        return range;
    }

    private long addressOf(String name, List<Variable> fresh) {
        Variable variable = module.index.variable(name);
        if (variable != null && isInDeviceMemory(variable)) {
            return allocate(variable, fresh).address();
        }
        int position = module.index.positionOf(name);
        if (position == PtxException.NOWHERE) {
            throw new PtxException(Kind.INVALID_PTX, "an initialiser names " + name + ", which is not declared");
        }
        return Image.addressOfFunctionAt(position);
    }

    private static boolean isInDeviceMemory(Variable variable) {
        return variable.space() == Space.GLOBAL || variable.space() == Space.CONST;
    }
}
