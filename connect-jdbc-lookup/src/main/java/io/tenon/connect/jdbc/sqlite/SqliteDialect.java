package io.tenon.connect.jdbc.sqlite;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.portable.ColumnFacts;
import io.tenon.connect.jdbc.portable.Parts;
import io.tenon.connect.jdbc.portable.PlainTable;
import io.tenon.connect.jdbc.portable.PortableDialect;
import io.tenon.connect.jdbc.portable.RowSender;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Properties;

/** SQLite's parts. */
public final class SqliteDialect implements PortableDialect {
  private static final Failures FAILURES = new SqliteFailures();
  private static final Parts PARTS =
      new Parts(new SqliteCatalog(), new SqliteTypes(), SqliteDialect::send, FAILURES);

  @Override
  public Parts parts() {
    return PARTS;
  }

  @Override
  public void checkUrl(String url) {
    if (url.matches("jdbc:sqlite:(:memory:.*)?")) {
      throw new OptionException(
          ConnectionOptions.URL,
          "a database in memory ends with its connection; name a file, as in"
              + " jdbc:sqlite:/data/shop.db");
    }
  }

  @Override
  public Connection connect(String url, Properties properties, Duration connectTimeout)
      throws SQLException {
    return requireNonNull(new org.sqlite.JDBC().connect(url, properties));
  }

  /** An offset is committed on the strength of a commit's return. */
  @Override
  public void setUp(Connection connection, ZoneId zone, Duration timeout) throws SQLException {
    // A wait for a lock cannot be cut short, so it is kept shorter than a task's stop may take.
    Queries.execute(connection, "PRAGMA busy_timeout = " + Math.min(timeout.toMillis(), 3000));
    if (Queries.query(connection, "PRAGMA synchronous", row -> row.getInt(1)).get(0) == 0) {
      Queries.execute(connection, "PRAGMA synchronous = FULL");
    }
  }

  @Override
  public Polling polling(Temporals temporals, Duration timeout) {
    return new SqlitePolling(temporals);
  }

  private static void send(Connection connection, PlainTable table, Step step) throws SQLException {
    RowSender sender =
        new RowSender(
            connection, table, step, (column, a, b) -> sum(table.facts().get(column), a, b));
    switch (step.kind()) {
      case INSERT -> sender.insert("");
      case INSERT_IF_ABSENT -> sender.insert(" ON CONFLICT DO NOTHING");
      case DELETE -> sender.delete();
      case UPSERT, UPDATE -> sender.write(FAILURES);
    }
  }

  /**
   * SQLite turns whole numbers that overflow into a float. A blob too large to make is the only
   * failure of an expression that has a code of its own.
   */
  private static String sum(ColumnFacts column, String a, String b) {
    String sum = a + " + " + b;
    if (column.size() > 0 && column.typeName().matches("(decimal|numeric).*")) {
      long digits = Math.min(column.size(), SqliteTypes.DIGITS) - column.scale();
      return "CASE WHEN abs("
          + sum
          + ") >= 1e"
          + digits
          + " THEN zeroblob(1e10) ELSE round("
          + sum
          + ", "
          + column.scale()
          + ") END";
    }
    return "CASE WHEN typeof("
        + a
        + ") || typeof("
        + b
        + ") || typeof("
        + sum
        + ") = 'integerintegerreal' THEN zeroblob(1e10) ELSE "
        + sum
        + " END";
  }
}
