package io.tenon.connect.jdbc.postgres;

/** Quoting. */
final class Sql {
  private Sql() {}

  static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** For DDL and SET, which take no parameters. The E form means the same under every setting. */
  static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
