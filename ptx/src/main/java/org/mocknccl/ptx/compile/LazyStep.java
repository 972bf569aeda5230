package org.mocknccl.ptx.compile;

import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.emit.Jvm;
import org.mocknccl.ptx.link.Image;
import org.mocknccl.ptx.runtime.ActiveThreads;
import org.mocknccl.ptx.runtime.Columns;
import org.mocknccl.ptx.runtime.GpuThread;
import org.mocknccl.ptx.runtime.Step;

/** A step that gets its class when it first runs, since many never do. */
final class LazyStep implements Step {
    private static final MethodTypeDesc RUN = MethodTypeDesc.of(
            ConstantDescs.CD_void,
            Jvm.describe(GpuThread.class),
            Jvm.describe(Columns.class),
            Jvm.describe(ActiveThreads.class));

    private final StepSource source;
    private final Image image;
    private volatile @Nullable Step compiled;

    LazyStep(StepSource source, Image image) {
        this.source = source;
        this.image = image;
    }

    @Override
    public void run(GpuThread thread, Columns columns, ActiveThreads active) {
        Step step = compiled;
        (step == null ? compile() : step).run(thread, columns, active);
    }

    private synchronized Step compile() {
        Step step = compiled;
        if (step == null) {
            byte[] bytes = HiddenClass.write(Step.class, RUN, code -> new StepWriter(code, source, image).write());
            try {
                step = HiddenClass.instantiate(bytes, Step.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("a step cannot be loaded", e);
            }
            compiled = step;
        }
        return step;
    }
}
