package io.tenon.connect.sql.type;

/** The kinds of SQL types, without parameters such as a scale or an element type. */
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
