package org.mocknccl.bridge.calls;

import org.jspecify.annotations.Nullable;
import org.mocknccl.bridge.core.NativeRegistrations;
import org.mocknccl.kernel.Capability;
import org.mocknccl.kernel.KernelFunction;
import org.mocknccl.kernel.Launcher;
import org.mocknccl.kernel.Loader;
import org.mocknccl.kernel.RegisteredCode;

/** The parts that run device code. They are made at the first call that needs one. */
record Kernels(Loader loader, RegisteredCode registered, Capability capability, Launcher launcher) {
    private static @Nullable Kernels started;

    static synchronized Kernels get() {
        if (started == null) {
            var loader = new Loader(Calls.cuda(), Calls.host()::writeStdout);
            var registrations = new NativeRegistrations();
            var registered = new RegisteredCode(registrations, loader);
            var capability = new Capability(
                    registrations,
                    registered,
                    Calls.cuda().devices().current().architecture(),
                    text -> Calls.explain("CUDA", text));
            started = new Kernels(loader, registered, capability, new Launcher(Calls.cuda(), capability));
        }
        return started;
    }

    /** The runtime takes a kernel's handle wherever it takes its host function. */
    static KernelFunction function(long hostAddressOrHandle) {
        KernelFunction function = Calls.handles().find(hostAddressOrHandle, KernelFunction.class);
        return function != null ? function : get().registered().function(hostAddressOrHandle);
    }
}
