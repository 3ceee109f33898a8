package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.table.Column;
import java.util.HexFormat;
import java.util.stream.Stream;

/** A group of PostgreSQL types that share a Java class and a wire format. */
public enum TypeFamily {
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
  /** Every other type, including arrays. Values are sent as text, and the server casts them. */
  TEXT_FORM("text");

  private final String wireType;

  TypeFamily(String wireType) {
    this.wireType = wireType;
  }

  static TypeFamily ofBuiltIn(String typeName) {
    if (typeName.equals("varchar") || typeName.equals("bpchar")) {
      return TEXT;
    }
    return Stream.of(values())
        .filter(family -> family.wireType.equals(typeName))
        .findFirst()
        .orElse(TEXT_FORM);
  }

  /** The built-in type whose binary form {@code CopyStream} writes for this family. */
  public String wireType() {
    return wireType;
  }

  public boolean isInteger() {
    return this == INT2 || this == INT4 || this == INT8;
  }

  public boolean isParsedByServer() {
    return this == JSON || this == JSONB || this == TEXT_FORM;
  }

  public Column.Category category() {
    return switch (this) {
      case INT2, INT4, INT8, NUMERIC -> Column.Category.EXACT;
      case FLOAT4, FLOAT8 -> Column.Category.APPROXIMATE;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Column.Category.ORDERED;
      default -> Column.Category.OTHER;
    };
  }

  public boolean hasPlainEquality() {
    return switch (this) {
      case FLOAT4, FLOAT8, JSON, JSONB, TEXT_FORM -> false;
      default -> true;
    };
  }

  /** Formats a coerced value as text that the type's input function parses. */
  public String text(Object value) {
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
