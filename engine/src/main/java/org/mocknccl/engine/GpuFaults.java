package org.mocknccl.engine;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.mocknccl.cuda.device.Condition;
import org.mocknccl.cuda.nvml.GpuHealth;
import org.mocknccl.cuda.nvml.GpuNode;
import org.mocknccl.cuda.nvml.NodeGpu;
import org.mocknccl.cuda.nvml.Xid;
import org.mocknccl.fault.InjectedFault;
import org.mocknccl.fault.NodeFaults;
import org.mocknccl.os.Stderr;
import org.mocknccl.status.CudaError;

/** Derives what CUDA and NCCL meet on a GPU from the health that NVML shows for it, so that they cannot differ. */
final class GpuFaults {
    private final NodeFaults faults;
    private final GpuNode node;
    private final Stderr stderr;
    private final Set<String> announced = new HashSet<>();

    GpuFaults(NodeFaults faults, GpuNode node, Stderr stderr) {
        this.faults = faults;
        this.node = node;
        this.stderr = stderr;
    }

    /** By the GPU's index on this machine. */
    synchronized Condition conditionOf(int index) {
        List<InjectedFault> inForce = faults.on(index);
        if (inForce.isEmpty()) {
            return Condition.SOUND;
        }
        for (InjectedFault fault : inForce) {
            if (announced.add(fault.text())) {
                stderr.explain(fault.text(), "injecting " + fault.name() + " on GPU " + index + " of this node");
            }
        }
        var gpu = new NodeGpu(node, index, GpuHealth.under(inForce));
        GpuHealth health = gpu.health();
        Xid fatal = health.fatalXid();
        return new Condition(
                fatal == null ? CudaError.SUCCESS : fatal.cudaError(),
                fatal == null ? "" : "GPU " + index + " (" + gpu.pci().text() + ") " + fatal.meaning(),
                health.clockShare(),
                gpu.nvlinks().bandwidthShare(),
                health.multicasts(),
                inForce.stream().map(InjectedFault::name).toList());
    }
}
