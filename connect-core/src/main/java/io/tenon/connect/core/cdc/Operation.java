package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Rows;
import org.jspecify.annotations.Nullable;

/** What a change event does to its table. */
public enum Operation {
  CREATE("c"),

  /** A snapshot has read the row. An earlier snapshot may have sent the same row. */
  READ("r"),
  UPDATE("u"),
  DELETE("d"),

  /** Removes every row of the table, and names none of them. */
  TRUNCATE("t"),

  /** Changes no row. Examples are a logical decoding message, a schema change and a heartbeat. */
  MESSAGE("m");

  private final String code;

  Operation(String code) {
    this.code = code;
  }

  /**
   * Returns the operation of a value that is known to be a change event. For any other value, use
   * {@link Envelope#operationOf}.
   */
  public static Operation of(Object envelope) {
    Operation operation = inOpField(envelope);
    if (operation == null) {
      throw new IllegalArgumentException("the value is not a change event");
    }
    return operation;
  }

  /** Decodes the field {@code op} without checking the rest of the value. */
  static @Nullable Operation inOpField(@Nullable Object value) {
    if (!(Rows.get(value, Envelope.OP) instanceof String code)) {
      return null;
    }
    return switch (code) {
      case "c", "C" -> CREATE;
      case "r", "R" -> READ;
      case "u", "U" -> UPDATE;
      case "d", "D" -> DELETE;
      case "t", "T" -> TRUNCATE;
      case "m", "M" -> MESSAGE;
      default -> null;
    };
  }

  /** Returns the letter that Debezium puts in the field {@code op}. */
  public String code() {
    return code;
  }

  /** Returns whether the event writes or deletes particular rows. */
  public boolean isRowChange() {
    return this != TRUNCATE && this != MESSAGE;
  }

  /** Returns whether the event has a new row in {@code after}. */
  public boolean writesRow() {
    return this == CREATE || this == READ || this == UPDATE;
  }

  /** Returns whether the event has a new row and no before image. */
  public boolean createsRow() {
    return this == CREATE || this == READ;
  }
}
