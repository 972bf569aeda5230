package org.mocknccl.bridge.calls;

import org.jspecify.annotations.Nullable;
import org.mocknccl.bridge.core.NativeRegistrations;
import org.mocknccl.kernel.KernelFunction;
import org.mocknccl.kernel.Launcher;
import org.mocknccl.kernel.Loader;
import org.mocknccl.kernel.RegisteredCode;

/** The parts that run device code. They are made at the first call that needs one. */
record Kernels(Loader loader, RegisteredCode registered, Launcher launcher) {
    private static @Nullable Kernels started;

    static synchronized Kernels get() {
        if (started == null) {
            var loader = new Loader(Calls.cuda(), Calls.host()::writeStdout);
            started = new Kernels(
                    loader, new RegisteredCode(new NativeRegistrations(), loader), new Launcher(Calls.cuda()));
        }
        return started;
    }

    /** The runtime takes a kernel's handle wherever it takes its host function. */
    static KernelFunction function(long hostAddressOrHandle) {
        KernelFunction function = Calls.handles().find(hostAddressOrHandle, KernelFunction.class);
        return function != null ? function : get().registered().function(hostAddressOrHandle);
    }
}
