package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Temporals;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** One kind of database, as a set of parts. It holds no state. */
public interface Dialect {
  /**
   * Throws {@link io.tenon.connect.core.config.OptionException} for a URL that the driver would
   * refuse, without repeating it as the driver would.
   */
  void checkUrl(String url);

  /** The properties are the user's, which override the dialect's own where that is safe. */
  Connection connect(String url, Properties properties, Duration connectTimeout)
      throws SQLException;

  /** Makes a new session independent of the JVM's zone, and bounds its statements. */
  void setUp(Connection connection, ZoneId zone, Duration timeout) throws SQLException;

  ErrorClassifier errorClassifier();

  /** The statements of one sink task. */
  SinkStatements sinkStatements(
      Temporals temporals, RoundingMode rounding, Duration timeout, Clock clock);

  Polling polling(Temporals temporals, Duration timeout, Clock clock);

  /** The type of a key column that holds 255 characters of a name, and tells letter cases apart. */
  default String nameType() {
    return "VARCHAR(255)";
  }

  /** What must follow CREATE TABLE for the table to have transactions. */
  default String transactionalTable() {
    return "";
  }

  /** Describes the table to be read, or returns null if there is none. */
  @Nullable ReadableTable readableTable(Connection connection, TableName name, Temporals temporals)
      throws SQLException;

  /** Describes a query's result likewise. */
  ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException;
}
