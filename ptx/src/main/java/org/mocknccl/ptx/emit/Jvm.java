package org.mocknccl.ptx.emit;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.mocknccl.ptx.runtime.GpuThread;

/** Refers to Java members by name, so that no descriptor is spelled out by hand. */
public final class Jvm {
    private record Signature(MethodTypeDesc descriptor, boolean isStatic) {}

    private static final Map<String, Signature> SIGNATURES = new ConcurrentHashMap<>();

    private Jvm() {}

    public static ClassDesc describe(Class<?> type) {
        return ClassDesc.ofDescriptor(type.descriptorString());
    }

    /** Calls the one public method of this name. */
    public static void call(CodeBuilder code, Class<?> owner, String name) {
        call(code, owner, name, null);
    }

    /** Calls the overload whose parameters are all of type {@code operands}. */
    static void call(CodeBuilder code, Class<?> owner, String name, @Nullable Class<?> operands) {
        String key = owner.getName() + name + operands;
        Signature signature = SIGNATURES.get(key);
        if (signature == null) {
            signature = find(owner, name, operands);
            SIGNATURES.put(key, signature);
        }
        Opcode opcode = signature.isStatic() ? Opcode.INVOKESTATIC : Opcode.INVOKEVIRTUAL;
        code.invoke(opcode, describe(owner), name, signature.descriptor(), false);
    }

    /** Pushes a field of the running {@link GpuThread}. */
    public static void threadField(CodeBuilder code, String name, Class<?> type) {
        code.aload(MethodContext.THREAD_SLOT).getfield(describe(GpuThread.class), name, describe(type));
    }

    private static Signature find(Class<?> owner, String name, @Nullable Class<?> operands) {
        for (Method method : owner.getMethods()) {
            if (!method.getName().equals(name)) {
                continue;
            }
            List<ClassDesc> parameters = new ArrayList<>();
            boolean matches = true;
            for (Class<?> parameter : method.getParameterTypes()) {
                parameters.add(describe(parameter));
                matches &= operands == null || operands == parameter;
            }
            if (matches) {
                return new Signature(
                        MethodTypeDesc.of(describe(method.getReturnType()), parameters),
                        Modifier.isStatic(method.getModifiers()));
            }
        }
        throw new IllegalArgumentException(owner.getName() + " has no method " + name);
    }
}
