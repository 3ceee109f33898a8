package io.tenon.connect.jdbc.dialect.postgres.session;

/** Quoting. */
public final class PostgresQuoting {
  private PostgresQuoting() {}

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** For DDL and SET, which take no parameters. The E form means the same under every setting. */
  public static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
