package org.mocknccl.kernel;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.mocknccl.device.Cuda;
import org.mocknccl.ptx.Fatbin;
import org.mocknccl.ptx.PtxModule;

/** Makes modules of fatbins and of PTX text. A module does not refer to the memory that it was loaded from. */
public final class Loader {
    private final Cuda cuda;
    private final Consumer<String> printer;

    /** @param printer takes what kernels print */
    public Loader(Cuda cuda, Consumer<String> printer) {
        this.cuda = cuda;
        this.printer = printer;
    }

    DeviceModule loadFatbin(long address) {
        int architecture = cuda.devices().current().architecture();
        return load(() -> Fatbin.at(address).load(architecture));
    }

    private DeviceModule load(Supplier<PtxModule> reader) {
        return new DeviceModule(Failures.translating(reader), cuda, printer);
    }
}
