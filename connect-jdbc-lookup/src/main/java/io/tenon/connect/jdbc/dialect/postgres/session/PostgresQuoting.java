package io.tenon.connect.jdbc.dialect.postgres.session;

/** Quotes identifiers and literals. */
public final class PostgresQuoting {
  private PostgresQuoting() {}

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /**
   * For DDL and SET, which take no parameters. An E'' literal means the same whatever {@code
   * standard_conforming_strings} is.
   */
  public static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
