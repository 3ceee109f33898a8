package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import java.nio.ByteBuffer;
import java.util.Collection;

/**
 * Builds the error for a value of the wrong type. The message names the type and never the value,
 * which may be confidential.
 */
public final class TypeMismatch {
  private TypeMismatch() {}

  public static BadRecordException expected(String wanted, Object found) {
    return new BadRecordException("expected " + wanted + ", found " + kind(found));
  }

  static String kind(Object value) {
    if (value instanceof String) {
      return "other text";
    } else if (value instanceof Number) {
      return "a number";
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      return "bytes";
    } else if (value instanceof Collection) {
      return "an array";
    }
    return Json.isNested(value) ? "an object" : "a " + value.getClass().getSimpleName();
  }
}
