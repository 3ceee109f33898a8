package io.tenon.connect.jdbc.postgres;

import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Failures;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's parts. */
public final class PostgresDialect implements Dialect {
  private static final Failures FAILURES = new PostgresFailures();

  @Override
  public String urlPrefix() {
    return "jdbc:postgresql:";
  }

  /** The part before the parameters goes first, since the driver logs a URL that is malformed. */
  @Override
  public void checkUrl(String url) {
    String address = url.split("\\?", 2)[0];
    if (address.matches(".*[@=].*")
        || org.postgresql.Driver.parseURL(address, null) == null
        || org.postgresql.Driver.parseURL(url, null) == null) {
      throw new OptionException(
          ConnectionOptions.URL,
          "expected jdbc:postgresql://host:port/database, with any parameters after a ?, and the"
              + " login in connection.user and connection.password");
    }
  }

  @Override
  public Driver driver() {
    return new org.postgresql.Driver();
  }

  @Override
  public Map<String, String> driverDefaults(Duration connectTimeout) {
    String seconds = Long.toString(connectTimeout.toSeconds());
    return Map.of(
        "ApplicationName",
        "tenon-connect",
        "connectTimeout",
        seconds,
        "loginTimeout",
        seconds,
        "tcpKeepAlive",
        "true",
        // Keeps rows and bound values out of exceptions, and so out of logs.
        "logServerErrorDetail",
        "false",
        // A result of very wide rows then fails as an outage does, and is asked for in smaller
        // parts.
        "maxResultBuffer",
        "10percent",
        // Lookups read the server's own text of each value.
        "binaryTransfer",
        "false");
  }

  /** The idle time-out frees the locks of a transaction whose client has been cut off. */
  @Override
  public String sessionSetup(ZoneId zone, Duration timeout) {
    // In a zone's name, PostgreSQL reads +02:00 as west of Greenwich.
    String timeZone =
        zone.normalized() instanceof ZoneOffset offset && offset.getTotalSeconds() != 0
            ? "INTERVAL " + Sql.literal(offset.getTotalSeconds() + " seconds")
            : Sql.literal(zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    return String.join(
        ";",
        "SET TIME ZONE " + timeZone,
        "SET statement_timeout = " + timeout.toMillis(),
        "SET idle_in_transaction_session_timeout = " + timeout.toMillis(),
        "SET bytea_output = hex",
        "SET jit = off",
        // Room to join one batch to its table without going to disk.
        "SELECT set_config('work_mem', '32MB', false) WHERE"
            + " pg_size_bytes(current_setting('work_mem')) < 32 << 20",
        // An offset is committed on the strength of a commit's reply.
        "SELECT set_config('synchronous_commit', 'on', false) WHERE"
            + " current_setting('synchronous_commit') = 'off'");
  }

  @Override
  public Failures failures() {
    return FAILURES;
  }

  @Override
  public SinkStatements sinkStatements(Temporals temporals) {
    return new PostgresSink(temporals);
  }

  @Override
  public @Nullable ReadableTable readableTable(
      Connection connection, TableName name, Temporals temporals) throws SQLException {
    PostgresTable table = new Catalog(connection, temporals).describe(name);
    return table == null ? null : new PostgresLookup(table, table.table().name(), temporals);
  }

  @Override
  public ReadableTable readableQuery(Connection connection, String query, Temporals temporals)
      throws SQLException {
    String source = QueryColumns.source(query);
    return new PostgresLookup(
        QueryColumns.describe(connection, source, temporals), source, temporals);
  }
}
