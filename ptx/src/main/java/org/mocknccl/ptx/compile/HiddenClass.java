package org.mocknccl.ptx.compile;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import org.mocknccl.ptx.emit.Jvm;

/** A class whose one method, {@code run}, implements an interface. It is hidden, and so is unloaded with its module. */
final class HiddenClass {
    private HiddenClass() {}

    static byte[] write(Class<?> implemented, MethodTypeDesc run, Consumer<CodeBuilder> body) {
        return ClassFile.of()
                .build(
                        ClassDesc.of(HiddenClass.class.getPackageName(), "Compiled" + implemented.getSimpleName()),
                        type -> type.withInterfaceSymbols(Jvm.describe(implemented))
                                .withMethodBody(
                                        ConstantDescs.INIT_NAME,
                                        ConstantDescs.MTD_void,
                                        ClassFile.ACC_PUBLIC,
                                        code -> code.aload(0)
                                                .invokespecial(
                                                        ConstantDescs.CD_Object,
                                                        ConstantDescs.INIT_NAME,
                                                        ConstantDescs.MTD_void)
                                                .return_())
                                .withMethodBody("run", run, ClassFile.ACC_PUBLIC, body));
    }

    static <T> T instantiate(byte[] bytes, Class<T> implemented) throws ReflectiveOperationException {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        return implemented.cast(type.getConstructor().newInstance());
    }
}
