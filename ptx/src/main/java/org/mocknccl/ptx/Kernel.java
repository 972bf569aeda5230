package org.mocknccl.ptx;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.compile.Compiler;
import org.mocknccl.ptx.contract.Dim3;
import org.mocknccl.ptx.contract.Execution;
import org.mocknccl.ptx.contract.LaunchConfig;
import org.mocknccl.ptx.contract.LaunchLimit;
import org.mocknccl.ptx.contract.Outcome;
import org.mocknccl.ptx.contract.Progress;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.link.Layout;
import org.mocknccl.ptx.runtime.Grid;
import org.mocknccl.ptx.runtime.Program;
import org.mocknccl.ptx.runtime.Repeats;
import org.mocknccl.ptx.syntax.Signature;
import org.mocknccl.ptx.syntax.Variable;

/** An entry point of a module. It is compiled once, for all devices. Safe for any thread. */
public final class Kernel {
    private static final int MAX_BLOCK_THREADS = 1024;
    private static final int MAX_BLOCK_Z = 64;
    private static final int MAX_GRID_Y_Z = 65535;

    /** More than any GPU has. A device's own limit is for the caller to check. */
    private static final int MAX_DYNAMIC_SHARED_BYTES = 1 << 20;

    /** Where a parameter lies in {@link LaunchConfig#parameters}. */
    public record Parameter(int offsetBytes, int sizeBytes, int alignmentBytes) {}

    /** What linking finds out. It is kept. The parsed functions are not, unless threads run them together. */
    private record Needs(int sharedBytes, int localBytes, List<Variable> variables) {}

    private final PtxModule module;
    private final Signature signature;
    private final List<Parameter> parameters = new ArrayList<>();
    private final int parameterBytes;
    private final boolean empty;
    private final Repeats repeats = new Repeats();
    private @Nullable Needs needs;
    private @Nullable Program program;

    Kernel(PtxModule module, String name) {
        this.module = module;
        signature = module.index.signatureAt(module.index.positionOf(name));
        Layout layout = Layout.forKernelParameters();
        for (Variable parameter : signature.parameters()) {
            parameters.add(
                    new Parameter(layout.add(parameter), (int) parameter.sizeBytes(), parameter.alignmentBytes()));
        }
        parameterBytes = layout.sizeBytes();
        empty = module.index.isEmptyAt(module.index.positionOf(name));
    }

    public String name() {
        return signature.name();
    }

    public List<Parameter> parameters() {
        return Collections.unmodifiableList(parameters);
    }

    public int parameterBytes() {
        return parameterBytes;
    }

    /** Whether it takes parameters and does nothing, as when its body was left out for this architecture. */
    public boolean isEmpty() {
        return empty;
    }

    /** The most threads that a block may have, given the kernel's launch bounds. */
    public int maxThreadsPerBlock() {
        Dim3 required = signature.requiredBlock();
        return (int) Math.min(MAX_BLOCK_THREADS, required == null ? signature.maxThreads() : required.count());
    }

    /** Parses the kernel if it has not been yet, and so may fail as {@link #compile} does. */
    public int staticSharedBytes() {
        return needs().sharedBytes();
    }

    /** Per thread. Parses the kernel if it has not been yet, and so may fail as {@link #compile} does. */
    public int localBytes() {
        return needs().localBytes();
    }

    /** Compiles now rather than at the first launch. Throws {@link Kind#UNSUPPORTED} or {@link Kind#INVALID_PTX}. */
    public void compile() {
        program();
    }

    /** Whether it may wait for other work, or let that go on, through global memory. It compiles the kernel. */
    public boolean signalsThroughMemory() {
        return program().accessSites().signals();
    }

    /** Throws {@link Kind#INVALID_LAUNCH} if {@link #launch} would. */
    public void check(LaunchConfig launch) {
        String fault = faultOf(launch);
        if (fault != null) {
            throw explain(new PtxException(Kind.INVALID_LAUNCH, fault));
        }
    }

    /**
     * Runs the kernel to its end, and throws a {@link PtxException} if any thread fails. Either way, nothing touches
     * memory after it returns.
     *
     * @param helpers is given up to one task for each further core. The calling thread works too, and the launch
     *     completes even if no task ever runs
     * @param cancelled is polled by all workers; once it is true the launch ends with {@link Kind#CANCELLED}
     * @param progress advances while the kernel computes, for another thread to watch
     * @param limit may end the launch early, which the outcome then says
     */
    public Outcome launch(
            ModuleInstance instance,
            LaunchConfig launch,
            Executor helpers,
            BooleanSupplier cancelled,
            Progress progress,
            @Nullable LaunchLimit limit) {
        if (instance.module != module) {
            throw new IllegalArgumentException("the instance is of another module than " + name());
        }
        check(launch);
        Program compiled = program();
        try {
            return repeats.run(
                    new Grid(compiled, launch, instance.environment(needs().variables()), cancelled, progress, limit),
                    helpers);
        } catch (PtxException e) {
            throw explain(e);
        }
    }

    /** A launch whose progress nobody watches. */
    public Execution launch(ModuleInstance instance, LaunchConfig launch, Executor helpers, BooleanSupplier cancelled) {
        return launch(instance, launch, helpers, cancelled, new Progress(), null)
                .executed();
    }

    private synchronized Needs needs() {
        if (needs == null) {
            link();
        }
        return Objects.requireNonNull(needs);
    }

    private synchronized Program program() {
        if (program == null) {
            Image image = link();
            try {
                if (signature.clustered()) {
                    throw new PtxException(Kind.UNSUPPORTED, "clusters of several blocks are unsupported");
                }
                program = Compiler.compile(image, module.threadOrder);
            } catch (PtxException e) {
                throw explain(e);
            }
        }
        return program;
    }

    private Image link() {
        try {
            Image image = new Image(module.index, module.index.positionOf(name()));
            needs = new Needs(image.staticSharedBytes(), image.localBytes(), image.moduleVariables());
            return image;
        } catch (PtxException e) {
            throw explain(e);
        }
    }

    private @Nullable String faultOf(LaunchConfig launch) {
        Dim3 grid = launch.grid();
        Dim3 block = launch.block();
        Dim3 required = signature.requiredBlock();
        if (!fits(grid, Integer.MAX_VALUE, MAX_GRID_Y_Z, MAX_GRID_Y_Z)) {
            return "a grid cannot be " + grid;
        }
        if (!fits(block, MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z) || block.count() > maxThreadsPerBlock()) {
            return "a block cannot be " + block + "; it has from 1 to " + maxThreadsPerBlock() + " threads";
        }
        if (required != null && !required.equals(block)) {
            return "the block must be " + required + ", not " + block;
        }
        if (launch.dynamicSharedBytes() < 0 || launch.dynamicSharedBytes() > MAX_DYNAMIC_SHARED_BYTES) {
            return "a block cannot have " + launch.dynamicSharedBytes() + " bytes of dynamic shared memory";
        }
        long given = launch.parameters().byteSize();
        return given < parameterBytes ? "its parameters take " + parameterBytes + " bytes, not " + given : null;
    }

    private static boolean fits(Dim3 extent, int maxX, int maxY, int maxZ) {
        return Math.min(extent.x(), Math.min(extent.y(), extent.z())) >= 1
                && extent.x() <= maxX
                && extent.y() <= maxY
                && extent.z() <= maxZ;
    }

    private PtxException explain(PtxException failure) {
        return module.index.source().locate(failure).within("kernel " + name());
    }
}
