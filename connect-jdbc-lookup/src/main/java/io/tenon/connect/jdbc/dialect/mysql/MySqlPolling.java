package io.tenon.connect.jdbc.dialect.mysql;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.CursorOrigin;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds the work in progress on a server. A statement takes its timestamps and AUTO_INCREMENT
 * numbers while it runs. So only a running statement, or a transaction that has changed rows, can
 * write behind a cursor.
 */
final class MySqlPolling implements Polling {
  private static final int NEEDS_PROCESS = 1227;

  /**
   * InnoDB caches its list of transactions, and refreshes it only after nobody has read it for 100
   * ms.
   */
  private static final int LIST_LIFE_MS = 110;

  private static final int TRIES = 20;

  // The process list truncates a statement's age to whole seconds, so one second is added.
  private static final String OLDEST =
      """
      SELECT UTC_TIMESTAMP(6), oldest.time + 1, oldest.id FROM (SELECT 1) one LEFT JOIN (
        SELECT time, id FROM information_schema.processlist
        WHERE info IS NOT NULL AND id <> CONNECTION_ID() AND user <> 'system user'
          AND info NOT LIKE 'DO ''tenon-%'
        ORDER BY time DESC LIMIT 1) oldest ON TRUE
      """;

  // The list is fresh if it shows this session's marker, which is in both this statement and the
  // sleep before it.
  private static final String WRITERS =
      """
      SELECT IF(trx_mysql_thread_id = CONNECTION_ID(), '%1$s', trx_id), trx_mysql_thread_id
      FROM information_schema.innodb_trx
      WHERE trx_rows_modified > 0 OR trx_mysql_thread_id = CONNECTION_ID() AND INSTR(trx_query, '%1$s')
      """;

  // A replica that is not read-only is recognised by the thread that receives the primary's binlog.
  private static final String SERVER =
      """
      SELECT CURRENT_USER(), @@read_only, EXISTS (SELECT 1 FROM information_schema.processlist
        WHERE user = 'system user' AND state REGEXP '(master|source) to send event')
      """;

  private static final String ZONE =
      """
      SELECT IF(@@global.time_zone = 'SYSTEM', @@system_time_zone, @@global.time_zone),
        TIMESTAMPDIFF(SECOND, early, CONVERT_TZ(early, '+00:00', @@global.time_zone)),
        TIMESTAMPDIFF(SECOND, late, CONVERT_TZ(late, '+00:00', @@global.time_zone))
      FROM (SELECT UTC_TIMESTAMP() AS early, UTC_TIMESTAMP() + INTERVAL ? DAY AS late) times
      """;

  /**
   * Running statements are read first, so that a statement that ends between the queries is still
   * seen as its transaction.
   */
  @Override
  public OpenTransactions openTransactions(Connection connection, Cursor cursor)
      throws SQLException {
    OpenTransactions statements = Queries.queryOne(connection, OLDEST, MySqlPolling::oldest);
    List<OpenTransactions.Writer> writers = writers(connection);
    return new OpenTransactions(
        statements.serverTime(),
        statements.completeBefore(),
        statements.oldestSession(),
        requireNonNullElse(writers, List.of()),
        Queries.queryOne(connection, SERVER, row -> hazards(row, writers == null)));
  }

  @Override
  public Optional<ServerZone> serverZone(Connection connection) throws SQLException {
    return Queries.query(
            connection,
            ZONE,
            row ->
                new ServerZone(
                    row.getString(1),
                    List.of(
                        ZoneOffset.ofTotalSeconds(row.getInt(2)),
                        ZoneOffset.ofTotalSeconds(row.getInt(3)))),
            ServerZone.HALF_A_YEAR.toDays())
        .stream()
        .findFirst();
  }

  @Override
  public CursorOrigin origin(Connection connection, CursorColumn cursor) throws SQLException {
    return MySqlCursorOrigin.of(connection, cursor);
  }

  /** The driver would shift a time that does not exist in the JVM's zone. */
  @Override
  public String timeAsText(String column) {
    return "CAST(" + column + " AS CHAR)";
  }

  @Override
  public String longTextType() {
    return "LONGTEXT";
  }

  private static List<CursorHazard> hazards(ResultSet server, boolean lacksProcessPrivilege)
      throws SQLException {
    List<CursorHazard> hazards = new ArrayList<>();
    if (lacksProcessPrivilege) {
      hazards.add(
          new CursorHazard(
              CursorHazard.Kind.UNMONITORED,
              "the user cannot see other connections; run GRANT PROCESS ON *.* TO '"
                  + server.getString(1).replaceFirst("@([^@]*)$", "'@'$1")
                  + "'"));
    }
    if (server.getString(2).matches("(?i)(?!0|off).*") || server.getBoolean(3)) {
      hazards.add(
          new CursorHazard(
              CursorHazard.Kind.REPLICA,
              "the server is read-only or a replica, and does not see the open transactions of its"
                  + " primary; connect to the primary"));
    }
    return hazards;
  }

  /** Returns null if the user may not see the transactions of other sessions. */
  private static @Nullable List<OpenTransactions.Writer> writers(Connection connection)
      throws SQLException {
    Queries.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
    try {
      return awaitNewList(connection, "tenon-" + UUID.randomUUID());
    } catch (SQLException e) {
      if (e.getErrorCode() != NEEDS_PROCESS) {
        throw e;
      }
      return null;
    } finally {
      if (!connection.isClosed()) {
        Queries.execute(connection, "ROLLBACK");
      }
    }
  }

  /**
   * Sleeps on the server, in a statement that contains the marker. A refresh that any task triggers
   * then shows the markers of all waiting tasks, and serves them all.
   */
  private static List<OpenTransactions.Writer> awaitNewList(Connection connection, String marker)
      throws SQLException {
    for (int tries = 1; tries <= TRIES; tries++) {
      List<OpenTransactions.Writer> listed =
          Queries.query(
              connection,
              WRITERS.formatted(marker),
              row ->
                  new OpenTransactions.Writer(
                      row.getString(1), session(row.getString(2)), Set.of(), false));
      if (listed.stream().anyMatch(writer -> writer.id().equals(marker))) {
        return listed.stream().filter(writer -> !writer.id().equals(marker)).toList();
      }
      int pauseMs = LIST_LIFE_MS + ThreadLocalRandom.current().nextInt(LIST_LIFE_MS * tries);
      Queries.execute(connection, "DO '" + marker + "', SLEEP(" + pauseMs + " / 1000)");
    }
    throw new OutageException(
        "information_schema.innodb_trx stays out of date, because another program reads it ten"
            + " times a second; slow that one down",
        null);
  }

  private static OpenTransactions oldest(ResultSet row) throws SQLException {
    Instant serverTime = row.getObject(1, LocalDateTime.class).toInstant(ZoneOffset.UTC);
    return row.getString(3) == null
        ? OpenTransactions.none(serverTime)
        : new OpenTransactions(
            serverTime,
            serverTime.minusSeconds(Math.max(1, row.getLong(2))),
            session(row.getString(3)),
            List.of(),
            List.of());
  }

  private static String session(String id) {
    return "connection " + id;
  }
}
