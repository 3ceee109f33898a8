package io.tenon.connect.jdbc;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.mysql.MySqlDialect;
import io.tenon.connect.jdbc.dialect.postgres.PostgresDialect;
import io.tenon.connect.jdbc.dialect.sqlite.SqliteDialect;
import io.tenon.connect.jdbc.dialect.standard.StandardDialect;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Chooses the dialect of a connection. */
final class Dialects {
  private static final Map<String, Dialect> BY_SCHEME =
      Map.of(
          "postgresql",
          new PostgresDialect(),
          "mariadb",
          new MySqlDialect(),
          "mysql",
          new MySqlDialect(),
          "sqlite",
          new SqliteDialect());
  private static final Dialect STANDARD = new StandardDialect();
  private static final Pattern URL = Pattern.compile("jdbc:([\\w-]+):.*", Pattern.DOTALL);

  private Dialects() {}

  /** Throws {@link OptionException} if no dialect can use the URL. */
  static Dialect of(JdbcConnectionOptions options) {
    Matcher url = URL.matcher(options.url().value());
    if (!url.matches()) {
      throw new OptionException(
          JdbcConnectionOptions.URL,
          "it must start with jdbc:postgresql:, jdbc:mariadb:, jdbc:mysql:, jdbc:sqlite:, or"
              + " another driver's prefix");
    }
    Dialect dialect = BY_SCHEME.getOrDefault(url.group(1), STANDARD);
    // Confluent's dialect names look like PostgreSqlDatabaseDialect. A name that matches none of
    // the dialects here is ignored, and the URL decides.
    Dialect named =
        BY_SCHEME.get(
            options.dialectName().toLowerCase(Locale.ROOT).replaceFirst("databasedialect$", ""));
    if (named != null && named.getClass() != dialect.getClass()) {
      throw new OptionException(
          JdbcConnectionOptions.DIALECT, "it contradicts " + JdbcConnectionOptions.URL);
    }
    try {
      dialect.checkUrl(options.url().value());
    } catch (OptionException refused) {
      String meant = Spelling.suggestion(url.group(1), BY_SCHEME.keySet());
      throw BY_SCHEME.containsKey(url.group(1)) || meant.isEmpty()
          ? refused
          : new OptionException(JdbcConnectionOptions.URL, "no driver takes it" + meant);
    }
    return dialect.withParameters(options.url().value(), options.properties());
  }

  /**
   * As {@link #of}, and also refuses the parameters that cannot be honoured. The tasks of a
   * connector do not check those, so that one that was submitted to an older release keeps running.
   */
  static Dialect checked(JdbcConnectionOptions options) {
    Dialect dialect = of(options);
    dialect.checkParameters(
        options.url().value(), options.properties(), options.temporals().zone());
    return dialect;
  }
}
