package io.tenon.connect.core.value;

/** Converts a non-null value to the Java class of one {@link ValueType}. */
@FunctionalInterface
public interface Coercion {
  /** Throws {@link BadRecordException} if the value cannot be converted without loss. */
  Object apply(Object value);
}
