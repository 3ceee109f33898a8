package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Rows;

/** What a change event does to its row. */
public enum Operation {
  CREATE("c"),

  /** A snapshot has read the row. An earlier snapshot may have sent it too. */
  READ("r"),
  UPDATE("u"),
  DELETE("d");

  private final String code;

  Operation(String letter) {
    this.code = letter;
  }

  /** Of an envelope that {@link Envelope#kindOf} finds to be a write or a delete. */
  public static Operation of(Object envelope) {
    return switch (String.valueOf(Rows.get(envelope, Envelope.OP))) {
      case "c", "C" -> CREATE;
      case "r", "R" -> READ;
      case "d", "D" -> DELETE;
      default -> UPDATE;
    };
  }

  /** As Debezium spells it. */
  public String code() {
    return code;
  }

  /** Whether the event has no former row. */
  public boolean createsRow() {
    return this == CREATE || this == READ;
  }
}
