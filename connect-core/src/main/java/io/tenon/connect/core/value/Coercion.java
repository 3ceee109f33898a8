package io.tenon.connect.core.value;

/** Turns a value that is not null into the Java class of one {@link ValueType}. */
@FunctionalInterface
public interface Coercion {
  /** Throws {@link BadRecordException} if the value would not arrive whole. */
  Object apply(Object value);
}
