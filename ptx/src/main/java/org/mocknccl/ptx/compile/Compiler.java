package org.mocknccl.ptx.compile;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.AccessSites;
import org.mocknccl.ptx.runtime.Part;
import org.mocknccl.ptx.runtime.Program;
import org.mocknccl.ptx.runtime.Routine;
import org.mocknccl.ptx.runtime.SimtProgram;
import org.mocknccl.ptx.runtime.Slot;
import org.mocknccl.ptx.runtime.SystemCall;
import org.mocknccl.ptx.syntax.Function;
import org.mocknccl.ptx.syntax.Instruction;
import org.mocknccl.ptx.syntax.Signature;

/** Compiles a linked kernel to JVM classes. */
public final class Compiler {
    /** HotSpot leaves a longer method to its interpreter for ever. */
    static final int JIT_LIMIT_BYTES = 8000;

    private final Image image;
    private final ThreadOrder order;
    private final Map<Integer, Integer> parameterWordBySite = new HashMap<>();
    private final CountCosts costs = new CountCosts();
    private final boolean keepsTime;
    private final AccessSites accessSites;
    private @Nullable SimtProgram simt;

    private Compiler(Image image, ThreadOrder order) {
        this.order = order;
        this.image = image;
        keepsTime = KeepTime.isNeededBy(image.functions());
        accessSites = FindAccessSites.in(image.functions());
    }

    public static Program compile(Image image, ThreadOrder order) {
        return new Compiler(image, order).program();
    }

    private Program program() {
        Routine kernel = compile(image.functions().getFirst());
        Map<Long, Routine> callees = new HashMap<>();
        for (Function function : image.functions().subList(1, image.functions().size())) {
            callees.put(Image.addressOfFunctionAt(function.position()), compile(function));
        }
        return new Program(
                kernel,
                simt,
                simt == null
                        ? Program.NO_OUTPUT
                        : FindOutput.in(image.functions().getFirst().body(), image),
                callees,
                image.callSites(),
                parameterWordBySite,
                accessSites,
                image.stackBytes(),
                image.dynamicSharedOffset(),
                image.reservedShared(),
                image.alignmentBytes(),
                costs.threadCost(),
                costs.counterCosts());
    }

    private Routine compile(Function function) {
        Signature signature = function.signature();
        List<Slot> results = image.slotsOf(signature.results());
        List<Slot> parameters = image.slotsOf(signature.parameters());
        Parts parts = function.body().isEmpty() ? external(function, results, parameters) : runPasses(function);
        return new Routine(
                signature.name(),
                image.frameBytes(function),
                results,
                parameters,
                parts.savedRegisters(),
                parts.entries().toArray(new Part[0]));
    }

    /** The passes, in order. */
    private Parts runPasses(Function function) {
        boolean kernel = function.signature().kernel();
        List<Instruction> body = ExpandGuards.in(function.body(), function.targets());
        body = keepsTime ? KeepTime.in(body, kernel) : body;
        body = costs.in(body, kernel);
        body = SeparateResults.in(body);
        body = KeepLockstep.in(body);
        body = InsertYields.in(body);
        List<Instruction> withYields = body;
        if (kernel) {
            body = LoopOverThreads.in(body, function.signature().parameters());
            body = PredictRanges.in(body, image, parameterWordBySite);
        }
        ControlFlow flow = new ControlFlow(CountAtYields.in(body));
        Partition partition = new Partition(flow);
        while (true) {
            List<Liveness> parts = Liveness.of(partition);
            SavedRegisters saved = new SavedRegisters(parts);
            List<PartClass> classes = PartClass.write(parts, saved, image);
            // A method's size is known only once it is written. The first guess is nearly always small enough.
            if (!partition.halve(PartClass.startsOfOversized(classes))) {
                List<Part> entries = PartClass.load(classes);
                // Threads that run together would spin on a lock while the one that holds it waits for them.
                if (kernel && !accessSites.signals()) {
                    simt = SimtCompiler.compile(withYields, image, partition, saved, order);
                }
                return new Parts(saved.count(), entries);
            }
        }
    }

    private static Parts external(Function function, List<Slot> results, List<Slot> parameters) {
        String name = function.signature().name();
        SystemCall call = SystemCall.matching(name, results, parameters);
        if (call == null) {
            throw new PtxException(
                    Kind.UNSUPPORTED, function.position(), "the external function " + name + " is unsupported");
        }
        return new Parts(0, List.of(call));
    }

    private record Parts(int savedRegisters, List<Part> entries) {}
}
