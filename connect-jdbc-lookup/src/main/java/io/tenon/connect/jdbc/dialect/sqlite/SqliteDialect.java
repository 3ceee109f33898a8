package io.tenon.connect.jdbc.dialect.sqlite;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.ErrorClassifier;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.base.BaseDialect;
import io.tenon.connect.jdbc.dialect.base.BaseTable;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import io.tenon.connect.jdbc.dialect.base.RowSender;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Properties;

/** The dialect of SQLite. */
public final class SqliteDialect implements BaseDialect {
  private static final ErrorClassifier CLASSIFIER = new SqliteErrorClassifier();
  private static final DialectParts PARTS =
      new DialectParts(new SqliteCatalog(), new SqliteTypes(), SqliteDialect::send, CLASSIFIER);

  @Override
  public DialectParts parts() {
    return PARTS;
  }

  @Override
  public void checkUrl(String url) {
    if (url.matches("jdbc:sqlite:(:memory:.*)?")) {
      throw new OptionException(
          JdbcConnectionOptions.URL,
          "a database in memory ends with its connection; name a file, as in"
              + " jdbc:sqlite:/data/shop.db");
    }
  }

  @Override
  public Connection connect(String url, Properties properties, Duration connectTimeout)
      throws SQLException {
    return requireNonNull(new org.sqlite.JDBC().connect(url, properties));
  }

  /**
   * Turns synchronous writes on, because offsets are committed to Kafka as soon as a commit
   * returns.
   */
  @Override
  public void setUp(Connection connection, ZoneId zone, Duration timeout) throws SQLException {
    // A wait for a lock cannot be interrupted, so it must be shorter than the time that a task has
    // to stop.
    Queries.execute(connection, "PRAGMA busy_timeout = " + Math.min(timeout.toMillis(), 3000));
    if (Queries.queryOne(connection, "PRAGMA synchronous", row -> row.getInt(1)) == 0) {
      Queries.execute(connection, "PRAGMA synchronous = FULL");
    }
  }

  @Override
  public Polling polling(Temporals temporals, Duration timeout, Clock clock) {
    return new SqlitePolling(temporals, clock);
  }

  private static void send(Connection connection, BaseTable table, StatementBatch batch)
      throws SQLException {
    RowSender sender =
        new RowSender(
            connection, table, batch, (column, a, b) -> sum(table.metadata().get(column), a, b));
    switch (batch.kind()) {
      case INSERT -> sender.insert("");
      case INSERT_IF_ABSENT -> sender.insert(" ON CONFLICT DO NOTHING");
      case DELETE -> sender.delete();
      case TRUNCATE -> sender.truncate();
      case UPSERT, UPDATE -> sender.write(CLASSIFIER);
    }
  }

  /**
   * An addition that fails on overflow. SQLite would turn an integer sum that overflows into a
   * float. The expression fails by making an oversized blob, because no other failure of an
   * expression has its own error code.
   */
  private static String sum(ColumnMetadata column, String a, String b) {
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
