package io.tenon.connect.it.script;

import java.util.stream.Stream;

/** The same piece of SQL, for a script and for PostgreSQL. */
record BothDialects(String script, String postgres) {
  static BothDialects of(String both) {
    return new BothDialects(both, both);
  }

  static BothDialects format(String pattern, BothDialects... parts) {
    return format(pattern, pattern, parts);
  }

  static BothDialects format(String script, String postgres, BothDialects... parts) {
    return new BothDialects(
        script.formatted(Stream.of(parts).map(BothDialects::script).toArray()),
        postgres.formatted(Stream.of(parts).map(BothDialects::postgres).toArray()));
  }
}
