package io.tenon.connect.core.worker;

import io.tenon.connect.core.failure.MisconfigurationException;
import java.lang.reflect.Field;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads private fields of a worker's objects. */
final class PrivateFields {
  private PrivateFields() {}

  static boolean has(Object owner, String name) {
    return Stream.of(owner.getClass().getDeclaredFields())
        .map(Field::getName)
        .anyMatch(name::equals);
  }

  /** Reads a task's plugin. Newer workers keep each in a wrapper, together with its metrics. */
  static <T> T plugin(Object task, Class<T> type, String name) {
    return has(task, name + "Plugin")
        ? type.cast(read(task, Supplier.class, name + "Plugin").get())
        : read(task, type, name);
  }

  /**
   * Reads a chain of fields, each from the value of the field before it. Throws {@link
   * MisconfigurationException} if this worker's classes lack any of them.
   */
  static <T> T read(Object root, Class<T> type, String... path) {
    Object value = root;
    try {
      for (String name : path) {
        Field field = fieldOf(value.getClass(), name);
        field.setAccessible(true);
        value = field.get(value);
      }
      return type.cast(value);
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new MisconfigurationException(
          "this version of Kafka Connect has no "
              + root.getClass().getSimpleName()
              + "."
              + String.join(".", path)
              + ", which the sink needs for its guarantees; upgrade Tenon Connect, or set"
              + " delivery.guarantee=at_least_once",
          e);
    }
  }

  private static Field fieldOf(Class<?> owner, String name) throws NoSuchFieldException {
    try {
      return owner.getDeclaredField(name);
    } catch (NoSuchFieldException e) {
      Class<?> parent = owner.getSuperclass();
      if (parent == null) {
        throw e;
      }
      return fieldOf(parent, name);
    }
  }
}
