package org.mocknccl.bridge;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.mocknccl.bridge.calls.Calls;
import org.mocknccl.bridge.calls.cudart.CopyCalls;
import org.mocknccl.bridge.calls.cudart.DeviceCalls;
import org.mocknccl.bridge.calls.cudart.EventCalls;
import org.mocknccl.bridge.calls.cudart.MemoryCalls;
import org.mocknccl.bridge.calls.cudart.PropertyCalls;
import org.mocknccl.bridge.calls.cudart.StreamCalls;
import org.mocknccl.bridge.calls.driver.ModuleCalls;
import org.mocknccl.bridge.calls.nccl.CommCalls;
import org.mocknccl.bridge.calls.nccl.OperationCalls;
import org.mocknccl.bridge.calls.nvml.SystemCalls;
import org.mocknccl.bridge.calls.nvml.UsageCalls;
import org.mocknccl.bridge.core.NativeRegistrations;
import org.mocknccl.bridge.generated.Abi;
import org.mocknccl.cuda.Cuda;
import org.mocknccl.cuda.memory.Allocation;
import org.mocknccl.cuda.smi.Smi;
import org.mocknccl.engine.Engine;
import org.mocknccl.model.cost.Collective;
import org.mocknccl.nccl.comm.Request;
import org.mocknccl.os.AddressSpace;
import org.mocknccl.os.Host;
import org.mocknccl.os.Stderr;
import org.mocknccl.os.Threads;
import org.mocknccl.sim.ProgramClock;

/** A small job like a user's, so that the AOT cache holds what the first calls of a rank need. */
final class AotWarmUp {
    private static final int COUNT = 1 << 18;
    private static final int[] COUNTS = {1, 1025, COUNT};
    private static final int ATTACH_GLOBAL = 1;

    /** Lets the peer come to the rendezvous before rank 0 listens, and try again. */
    private static final long HEAD_START_NS = 200_000_000;

    /** Its threads run together, and part at the end. */
    private static final String KERNEL = """
            .version 8.0
            .target sm_80
            .address_size 64
            .visible .entry count(.param .u64 values) {
                .reg .pred %p<1>;
                .reg .b32 %r<2>;
                .reg .f32 %f<1>;
                .reg .b64 %rd<2>;
                ld.param.u64 %rd0, [values];
                cvta.to.global.u64 %rd0, %rd0;
                mov.u32 %r0, %tid.x;
            next:
                setp.ge.u32 %p0, %r0, 80;
                @%p0 bra done;
                mul.wide.u32 %rd1, %r0, 4;
                add.s64 %rd1, %rd0, %rd1;
                div.u32 %r1, %r0, 3;
                setp.lt.u32 %p0, %r1, 9;
                selp.b32 %r1, %r1, 9, %p0;
                cvt.rn.f32.u32 %f0, %r1;
                st.global.f32 [%rd1], %f0;
                add.s32 %r0, %r0, 32;
                bra next;
            done:
                ret;
            }
            """;

    private AotWarmUp() {}

    static void run(Host host, ProgramClock clock) throws IOException {
        host.setEnvironmentDefault("NCCL_SOCKET_IFNAME", "lo");
        try (var threads = new Threads();
                var peer = new Engine(host, clock, threads, new Stderr(host), new NativeRegistrations(), _ -> {});
                Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(4L * COUNT, Long.BYTES).address();
            DeviceCalls.cudaGetDeviceCount(out);
            DeviceCalls.cudaSetDevice(0);
            PropertyCalls.cudaGetDeviceProperties13(out, 0);
            MemoryCalls.cudaMallocManaged(out, 4L * COUNT, ATTACH_GLOBAL);
            runKernel(arena, AddressSpace.getLong(out), out);
            runJob(peer, arena, out);
            // Ranks also meet at a fixed address.
            host.setEnvironmentDefault("NCCL_COMM_ID", "127.0.0.1:" + freePort());
            runJob(peer, arena, out);
            lookAtNode(out);
            Calls.stop();
        }
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static void runJob(Engine peer, Arena arena, long out) {
        MemorySegment id = arena.allocate(Abi.NCCL_UNIQUE_ID_BYTES());
        CommCalls.ncclGetUniqueId(id.address());
        byte[] idBytes = id.toArray(ValueLayout.JAVA_BYTE);
        var other = CompletableFuture.runAsync(() -> runPeer(peer, idBytes));
        LockSupport.parkNanos(HEAD_START_NS);
        CommCalls.ncclCommInitRank(out, 2, id.address(), 0);
        long comm = AddressSpace.getLong(out);
        StreamCalls.cudaStreamCreate(out);
        long stream = AddressSpace.getLong(out);
        EventCalls.cudaEventCreate(out);
        long event = AddressSpace.getLong(out);
        MemoryCalls.cudaMalloc(out, 4L * COUNT);
        long buffer = AddressSpace.getLong(out);
        CopyCalls.cudaMemset(buffer, 0, 4L * COUNT, 0);
        for (int count : COUNTS) {
            OperationCalls.ncclAllReduce(buffer, buffer, count, Abi.ncclFloat32(), 0, comm, stream);
        }
        EventCalls.cudaEventRecord(event, stream);
        StreamCalls.cudaStreamQuery(stream);
        StreamCalls.cudaStreamSynchronize(stream);
        CopyCalls.cudaMemcpy(out, buffer, 4L * COUNT, Abi.cudaMemcpyDefault(), 0);
        EventCalls.cudaEventElapsedTime(out, event, event);
        MemoryCalls.cudaFree(buffer);
        CommCalls.ncclCommDestroy(comm);
        other.join();
    }

    private static void lookAtNode(long out) {
        for (String arguments : List.of("-L", "-i 0", "-q", "--query-gpu=name,memory.used,power.draw")) {
            var _ = Smi.run(List.of(arguments.split(" ", -1)), Calls::gpuNode);
        }
        SystemCalls.nvmlDeviceGetHandleByIndex(0, out);
        UsageCalls.nvmlDeviceGetMemoryInfo(AddressSpace.getLong(out), out);
    }

    private static void runKernel(Arena arena, long buffer, long out) {
        ModuleCalls.cuModuleLoadData(out, arena.allocateFrom(KERNEL).address());
        ModuleCalls.cuModuleGetFunction(
                out, AddressSpace.getLong(out), arena.allocateFrom("count").address());
        long arguments = arena.allocateFrom(ValueLayout.ADDRESS, arena.allocateFrom(ValueLayout.JAVA_LONG, buffer))
                .address();
        ModuleCalls.cuLaunchKernel(AddressSpace.getLong(out), 2, 1, 1, 32, 1, 1, 0, 0, arguments, 0);
    }

    /** A second engine stands for another process, so that the two meet over TCP. */
    private static void runPeer(Engine peer, byte[] id) {
        long[] comm = new long[1];
        Cuda cuda = peer.cuda();
        cuda.devices().makeCurrent(1);
        peer.nccl().inits().initRank("training", 2, id, 1, null, handle -> comm[0] = handle);
        long buffer = cuda.allocate(Allocation.Kind.DEVICE, cuda.devices().current(), 4L * COUNT);
        for (int count : COUNTS) {
            peer.nccl()
                    .groups()
                    .enqueue(new Request(
                            Collective.ALL_REDUCE, buffer, buffer, count, Abi.ncclFloat32(), 0, 0, comm[0], 0));
        }
        peer.nccl().communicator("training", comm[0]).destroy();
    }
}
