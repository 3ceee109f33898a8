package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.Identifier;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A column in a CREATE statement.
 *
 * @param header the name in {@code HEADER('name')}
 */
public record ColumnDefinition(
    Identifier name, Schema type, Constraint constraint, @Nullable String header) {
  /** The words after a column's type. */
  public enum Constraint {
    NONE,
    KEY,
    PRIMARY_KEY,
    HEADERS,
    HEADER
  }
}
