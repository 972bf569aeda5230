package org.mocknccl.ptx.compile;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.mocknccl.ptx.contract.PtxException;
import org.mocknccl.ptx.contract.PtxException.Kind;
import org.mocknccl.ptx.emit.Jvm;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.runtime.Part;

/** The class file of one part. */
final class PartClass {
    private static final MethodTypeDesc RUN = MethodTypeDesc.of(ConstantDescs.CD_void, Jvm.describe(GpuThread.class));

    private final Liveness part;
    private byte[] bytes = {};
    private int codeBytes = Integer.MAX_VALUE;

    private PartClass(Liveness part, SavedRegisters saved, Image image) {
        this.part = part;
        try {
            bytes = HiddenClass.write(Part.class, RUN, code -> new PartWriter(code, part, saved, image).write());
        } catch (IllegalArgumentException e) {
            if (String.valueOf(e.getMessage()).startsWith("Code length")) {
                // Past even the 64 KB that a class file allows; it is cut like any other that is too long.
                return;
            }
            throw rejected(e);
        }
        MethodModel run = ClassFile.of().parse(bytes).methods().getLast();
        codeBytes = run.findAttribute(Attributes.code()).orElseThrow().codeLength();
    }

    static List<PartClass> write(List<Liveness> parts, SavedRegisters saved, Image image) {
        List<PartClass> classes = new ArrayList<>();
        for (Liveness part : parts) {
            classes.add(new PartClass(part, saved, image));
        }
        return classes;
    }

    static List<Integer> startsOfOversized(List<PartClass> classes) {
        List<Integer> starts = new ArrayList<>();
        for (PartClass written : classes) {
            if (written.codeBytes > Compiler.JIT_LIMIT_BYTES) {
                starts.add(written.part.start);
            }
        }
        return starts;
    }

    /** Returns the part for each of the function's entries. */
    static List<Part> load(List<PartClass> classes) {
        List<Part> entries = new ArrayList<>();
        for (PartClass written : classes) {
            entries.addAll(Collections.nCopies(written.part.entries().size(), written.instantiate()));
        }
        return entries;
    }

    private Part instantiate() {
        try {
            return HiddenClass.instantiate(bytes, Part.class);
        } catch (ReflectiveOperationException | VerifyError | ClassFormatError e) {
            throw rejected(e);
        }
    }

    /** The emitters do not repeat every type rule of PTX. What breaks one of the others ends up here. */
    private PtxException rejected(Throwable cause) {
        String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        return new PtxException(
                Kind.INVALID_PTX,
                part.partition.flow.at(part.start).position(),
                "the JVM rejects the code that starts here: " + reason);
    }
}
