package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;

/** Adds the location within a value to an error, as in {@code $.items[2].qty}. */
public final class ValuePaths {
  private static final int LONGEST_NAME = 200;

  private ValuePaths() {}

  public static BadRecordException inField(String name, BadRecordException problem) {
    return under(field(name), problem);
  }

  public static BadRecordException atIndex(int index, BadRecordException problem) {
    return under("[" + index + "]", problem);
  }

  /** Returns the path segment for a field. */
  public static String field(String name) {
    return name.length() <= LONGEST_NAME && name.matches("\\w+")
        ? "." + name
        : "[" + Names.quote(name) + "]";
  }

  /** Returns the error with {@code steps} inserted at the start of its path. */
  public static BadRecordException under(String steps, BadRecordException problem) {
    String message = String.valueOf(problem.getMessage());
    return new BadRecordException(
        "$" + steps + (message.startsWith("$") ? message.substring(1) : ": " + message));
  }
}
