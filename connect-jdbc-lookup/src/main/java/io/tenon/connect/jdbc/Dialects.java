package io.tenon.connect.jdbc;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.postgres.PostgresDialect;
import java.util.List;

/** Chooses the dialect of a connection. */
final class Dialects {
  private static final List<Dialect> ALL = List.of(new PostgresDialect());

  private Dialects() {}

  /** Throws {@link OptionException} if no dialect can use the URL. */
  static Dialect of(ConnectionOptions options) {
    String url = options.url().value();
    for (Dialect dialect : ALL) {
      if (url.startsWith(dialect.urlPrefix())) {
        dialect.checkUrl(url);
        return dialect;
      }
    }
    throw new OptionException(
        ConnectionOptions.URL,
        "it must start with " + ALL.stream().map(Dialect::urlPrefix).collect(joining(" or ")));
  }
}
