package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.value.ValueType;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, with any domain resolved to its base.
 *
 * @param name for a cast. It has no length, since a cast would cut where an assignment refuses
 * @param modifier the length or precision as the catalog packs it, or -1
 * @param values coerces what is to be stored
 * @param keys coerces what is only compared: it checks no length or range, and does not round
 * @param element of an array
 */
public record PostgresType(
    String name,
    TypeFamily family,
    int modifier,
    boolean isDomain,
    ValueType values,
    ValueType keys,
    @Nullable PostgresType element) {

  /** What a length or a numeric's precision is offset by in its modifier. */
  public static final int HEADER = 4;

  static int precision(int numericModifier) {
    return (numericModifier - HEADER) >> 16;
  }

  /** Eleven bits with a sign. */
  static int scale(int numericModifier) {
    return (((numericModifier - HEADER) & 0x7ff) ^ 1024) - 1024;
  }

  public PostgresType asDomain() {
    return new PostgresType(name, family, modifier, true, values, keys, element);
  }

  /** Leaves the parameter's type open, so that the server reads it as the cast around it says. */
  public void bind(PreparedStatement statement, int parameter, @Nullable Object value)
      throws SQLException {
    statement.setObject(parameter, value == null ? null : family.text(value), Types.OTHER);
  }
}
