package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.value.Temporals;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One kind of database, as a set of parts. It holds no state. */
public interface Dialect {
  /** As in {@code jdbc:postgresql:}. */
  String urlPrefix();

  /**
   * Throws {@link io.tenon.connect.core.plugin.OptionException} for a URL that the driver would
   * refuse, without repeating it as the driver would.
   */
  void checkUrl(String url);

  Driver driver();

  /** Driver properties that the user's own override. */
  Map<String, String> driverDefaults(Duration connectTimeout);

  /** SQL that makes a new session independent of the JVM's zone, and bounds its statements. */
  String sessionSetup(ZoneId zone, Duration timeout);

  Failures failures();

  /** The statements of one sink task. */
  SinkStatements sinkStatements(Temporals temporals);

  /** Reads the table for lookups, or returns null if there is none. */
  @Nullable ReadableTable readableTable(Connection connection, TableName name, Temporals temporals)
      throws SQLException;

  /** Reads a query's result for lookups. */
  ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException;
}
