package io.tenon.connect.sql.type;

import io.tenon.connect.core.value.ConnectType;
import org.apache.kafka.connect.data.Schema;

/**
 * The types of the SQL language, without parameters such as a scale or an element type.
 *
 * <p>These types are coarser than {@link ConnectType}, from which they are derived: all integers up
 * to 32 bits are INT, and all encodings of a timestamp are TIMESTAMP. They also include NULL and
 * ANY, which no schema has.
 */
public enum TypeKind {
  /** The type of the literal NULL. */
  NULL,
  /** The type of a schemaless value, which is known only from the value's class. */
  ANY,
  BOOLEAN,
  // The numeric kinds are declared in the order in which they widen.
  INT,
  BIGINT,
  DECIMAL,
  DOUBLE,
  STRING,
  BYTES,
  DATE,
  TIME,
  TIMESTAMP,
  ARRAY,
  MAP,
  STRUCT;

  /** A logical type that the language lacks, such as a UUID, counts as its plain type. */
  static TypeKind of(Schema schema) {
    return switch (ConnectType.of(schema).sqlType()) {
      case DECIMAL -> DECIMAL;
      case DATE -> DATE;
      case TIME -> TIME;
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> TIMESTAMP;
      default ->
          switch (schema.type()) {
            case INT8, INT16, INT32 -> INT;
            case INT64 -> BIGINT;
            case FLOAT32, FLOAT64 -> DOUBLE;
            default -> valueOf(schema.type().name());
          };
    };
  }

  public boolean isWhole() {
    return this == INT || this == BIGINT;
  }

  public boolean isNumber() {
    return isWhole() || this == DECIMAL || this == DOUBLE;
  }

  public boolean isTemporal() {
    return this == DATE || this == TIME || this == TIMESTAMP;
  }

  public boolean isNested() {
    return this == ARRAY || this == MAP || this == STRUCT;
  }

  /** Returns the name for an error message, such as "an INT". */
  public String withArticle() {
    return (name().matches("[AI].*") ? "an " : "a ") + name();
  }

  /** Returns the wider of two numeric kinds. */
  public TypeKind wider(TypeKind other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
