package io.tenon.connect.jdbc.mysql;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.jdbc.dialect.Activity;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds the open work of a server. A statement takes its times and its numbers while it runs, so
 * only one that is running, or a transaction that has changed rows, can write behind a cursor.
 */
final class MySqlPolling implements Polling {
  private static final int NEEDS_PROCESS = 1227;

  /**
   * InnoDB renews its list of transactions only when nobody has read it for a tenth of a second.
   */
  private static final int LIST_LIFE_MS = 110;

  private static final int TRIES = 20;

  // The age of a statement is cut to whole seconds.
  private static final String OLDEST =
      """
      SELECT UTC_TIMESTAMP(6), oldest.time + 1, oldest.id FROM (SELECT 1) one LEFT JOIN (
        SELECT time, id FROM information_schema.processlist
        WHERE info IS NOT NULL AND id <> CONNECTION_ID() AND user <> 'system user'
          AND info NOT LIKE 'DO ''tenon-%'
        ORDER BY time DESC LIMIT 1) oldest ON TRUE
      """;

  // A list that is new shows this very statement, or a pause before it.
  private static final String WRITERS =
      """
      SELECT IF(trx_mysql_thread_id = CONNECTION_ID(), '%1$s', trx_id), trx_mysql_thread_id
      FROM information_schema.innodb_trx
      WHERE trx_rows_modified > 0 OR trx_mysql_thread_id = CONNECTION_ID() AND INSTR(trx_query, '%1$s')
      """;

  private static final String SERVER =
      """
      SELECT CURRENT_USER(), @@read_only,
        TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone))
      """;

  private final ZoneId zone;

  MySqlPolling(ZoneId zone) {
    this.zone = zone;
  }

  /** Statements first: one that ends meanwhile then shows as its transaction. */
  @Override
  public Activity activity(Connection connection, Cursor cursor) throws SQLException {
    Activity statements = Queries.query(connection, OLDEST, MySqlPolling::oldest).get(0);
    List<Activity.Writer> writers = writers(connection);
    return new Activity(
        statements.clock(),
        statements.settled(),
        statements.unsettledBy(),
        requireNonNullElse(writers, List.of()));
  }

  @Override
  public List<String> caveats(Connection connection, Cursor cursor) throws SQLException {
    boolean blind = writers(connection) == null;
    return Queries.query(
            connection,
            SERVER,
            row -> {
              List<String> caveats = new ArrayList<>();
              if (blind) {
                caveats.add(
                    "the user cannot see other connections, so a row that commits late can be"
                        + " missed; run GRANT PROCESS ON *.* TO '"
                        + row.getString(1).replaceFirst("@([^@]*)$", "'@'$1")
                        + "'");
              }
              if (row.getString(2).matches("(?i)(?!0|off).*")) {
                caveats.add(
                    "the server is read-only. A replica does not see the open transactions of its"
                        + " primary, so a row that commits late can be missed; read from the"
                        + " primary, or set timestamp.delay.interval.ms");
              }
              ZoneOffset offset = ZoneOffset.ofTotalSeconds(row.getInt(3));
              if (cursor == Cursor.LOCAL_TIME
                  && !offset.equals(zone.getRules().getOffset(Instant.now()))) {
                caveats.add(
                    "the server's zone is at "
                        + offset
                        + " and db.timezone is not, so rows can be late or missed;"
                        + " set db.timezone to the zone in which the cursor's column is written");
              }
              return caveats;
            })
        .get(0);
  }

  /** Null if the user may not see them. */
  private static @Nullable List<Activity.Writer> writers(Connection connection)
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
   * It pauses on the server, where the mark shows, so that one renewal serves all tasks that wait.
   */
  private static List<Activity.Writer> awaitNewList(Connection connection, String mark)
      throws SQLException {
    for (int tries = 1; tries <= TRIES; tries++) {
      List<Activity.Writer> listed =
          Queries.query(
              connection,
              WRITERS.formatted(mark),
              row -> new Activity.Writer(row.getString(1), session(row.getString(2)), Set.of()));
      if (listed.stream().anyMatch(writer -> writer.id().equals(mark))) {
        return listed.stream().filter(writer -> !writer.id().equals(mark)).toList();
      }
      int pauseMs = LIST_LIFE_MS + ThreadLocalRandom.current().nextInt(LIST_LIFE_MS * tries);
      Queries.execute(connection, "DO '" + mark + "', SLEEP(" + pauseMs + " / 1000)");
    }
    throw new OutageException(
        "information_schema.innodb_trx stays out of date, because another program reads it ten"
            + " times a second; slow that one down",
        null);
  }

  private static Activity oldest(ResultSet row) throws SQLException {
    Instant clock = row.getObject(1, LocalDateTime.class).toInstant(ZoneOffset.UTC);
    return row.getString(3) == null
        ? Activity.unwatched(clock)
        : new Activity(
            clock,
            clock.minusSeconds(Math.max(1, row.getLong(2))),
            session(row.getString(3)),
            List.of());
  }

  private static String session(String id) {
    return "connection " + id;
  }
}
