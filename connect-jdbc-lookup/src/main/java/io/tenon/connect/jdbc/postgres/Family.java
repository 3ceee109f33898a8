package io.tenon.connect.jdbc.postgres;

import io.tenon.connect.core.table.Column;
import java.util.HexFormat;
import java.util.stream.Stream;

/** The types that share a Java class and a wire form. */
enum Family {
  BOOL("bool"),
  INT2("int2"),
  INT4("int4"),
  INT8("int8"),
  FLOAT4("float4"),
  FLOAT8("float8"),
  NUMERIC("numeric"),
  /** Also varchar, char and enums, whose binary form is their text. */
  TEXT("text"),
  BYTEA("bytea"),
  UUID("uuid"),
  JSON("json"),
  JSONB("jsonb"),
  DATE("date"),
  TIME("time"),
  TIMESTAMP("timestamp"),
  TIMESTAMPTZ("timestamptz"),
  /** Every other type, arrays among them. It travels as text, and the server casts it. */
  TEXT_FORM("text");

  private final String wireType;

  Family(String wireType) {
    this.wireType = wireType;
  }

  static Family ofBuiltIn(String typeName) {
    if (typeName.equals("varchar") || typeName.equals("bpchar")) {
      return TEXT;
    }
    return Stream.of(values())
        .filter(family -> family.wireType.equals(typeName))
        .findFirst()
        .orElse(TEXT_FORM);
  }

  /** The built-in type whose binary form {@link CopyStream} writes for this family. */
  String wireType() {
    return wireType;
  }

  boolean isInteger() {
    return this == INT2 || this == INT4 || this == INT8;
  }

  boolean isParsedByServer() {
    return this == JSON || this == JSONB || this == TEXT_FORM;
  }

  Column.Nature nature() {
    return switch (this) {
      case INT2, INT4, INT8, NUMERIC -> Column.Nature.EXACT;
      case FLOAT4, FLOAT8 -> Column.Nature.APPROXIMATE;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Column.Nature.ORDERED;
      default -> Column.Nature.OTHER;
    };
  }

  boolean hasPlainEquality() {
    return switch (this) {
      case FLOAT4, FLOAT8, JSON, JSONB, TEXT_FORM -> false;
      default -> true;
    };
  }

  /** A coerced value as the server's input function reads it. */
  String text(Object value) {
    return switch (this) {
      case BYTEA -> "\\x" + HexFormat.of().formatHex((byte[]) value);
      case DATE -> PostgresTime.dateText((Integer) value);
      case TIME -> PostgresTime.timeText((Long) value);
      case TIMESTAMP -> PostgresTime.timestampText((Long) value, "");
      case TIMESTAMPTZ -> PostgresTime.timestampText((Long) value, "Z");
      default -> value.toString();
    };
  }
}
