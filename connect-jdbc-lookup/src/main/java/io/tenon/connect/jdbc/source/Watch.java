package io.tenon.connect.jdbc.source;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.jdbc.dialect.Activity;
import io.tenon.connect.jdbc.dialect.Polling;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Times a task's polls, and looks at the server's open transactions once for all its tables. */
final class Watch {
  private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
  private static final long FIRST_RECHECK_MS = 150;
  private static final Duration WORTH_TELLING = Duration.ofSeconds(2);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Context context;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final Set<Polling.Cursor> kinds = EnumSet.noneOf(Polling.Cursor.class);
  private final Set<String> told = new HashSet<>();
  private long pollAt = System.nanoTime();
  private long recheckAt = pollAt;
  private long recheckMs;
  private long quietUntil = pollAt;

  Watch(Context context, SourceConnection database, SourceMetrics metrics) {
    this.context = context;
    this.database = database;
    this.metrics = metrics;
  }

  /**
   * Warns of what would let a new table's cursor miss a row. The table does not wait for the next
   * poll.
   */
  void welcome(TablePlan plan) {
    CursorOptions cursor = context.options().cursor();
    pollAt = cursor.isBulk() ? pollAt : System.nanoTime();
    if (!cursor.isBulk() && cursor.waits() && kinds.add(plan.cursor())) {
      database.call(connection -> context.polling().caveats(connection, plan.cursor())).stream()
          .filter(told::add)
          .forEach(Watch::warn);
    }
    if (!cursor.isBulk()
        && cursor.refusesNullable()
        && !plan.table().id().isTable()
        && database
            .read(plan.table(), connection -> hasNullCursor(connection, plan))
            .orElse(false)) {
      warn(plan.table() + " has rows whose cursor is null, and those are never read");
    }
  }

  /**
   * Between polls, a cursor that waits for a short transaction looks again soon, and then less
   * often.
   */
  void tick(Collection<TableReader> readers) {
    boolean bulk = context.options().cursor().isBulk();
    boolean polling = System.nanoTime() - pollAt >= 0;
    if (bulk && readers.stream().anyMatch(TableReader::isReading)) {
      pollAt = after(context.options().pages().pollMs());
      return;
    } else if (polling) {
      readers.forEach(TableReader::look);
    }
    if (!bulk
        && !readers.isEmpty()
        && (polling
            || (System.nanoTime() - recheckAt >= 0
                && readers.stream().anyMatch(reader -> reader.bound().isWaiting())))) {
      Activity activity = activity(readers.iterator().next().plan().cursor());
      readers.forEach(reader -> reader.observe(activity, polling));
      report(readers);
      recheckMs = polling ? FIRST_RECHECK_MS : 2 * recheckMs;
      recheckAt = after(recheckMs);
    }
    if (polling) {
      pollAt = after(context.options().pages().pollMs());
    }
  }

  static void warn(String caveat) {
    LOG.warn("Note that {}", caveat);
  }

  Activity activity(Polling.Cursor cursor) {
    return database.call(
        connection ->
            context.options().cursor().waits()
                ? context.polling().activity(connection, cursor)
                : Activity.unwatched(Instant.now()));
  }

  /** A view or a query does not declare it. */
  private boolean hasNullCursor(Connection connection, TablePlan plan) throws SQLException {
    String nulls =
        plan.order().parts().stream()
            .map(part -> part.cell().name() + " IS NULL")
            .collect(joining(" OR "));
    try (PreparedStatement statement =
            context
                .polling()
                .prepare(
                    connection,
                    "SELECT 1 FROM "
                        + plan.table().readable().source()
                        + " t WHERE "
                        + nulls
                        + context.polling().limit(1));
        ResultSet found = statement.executeQuery()) {
      return found.next();
    }
  }

  private void report(Collection<TableReader> readers) {
    Optional<Horizon.Hold> longest =
        readers.stream()
            .flatMap(reader -> reader.bound().holds())
            .max(Comparator.comparing(Horizon.Hold::time));
    metrics.heldMs.set(longest.map(hold -> Math.max(1, hold.time().toMillis())).orElse(0L));
    if (longest.isPresent()
        && longest.get().time().compareTo(WORTH_TELLING) >= 0
        && System.nanoTime() - quietUntil >= 0) {
      quietUntil = System.nanoTime() + QUIET_NANOS;
      LOG.warn(
          "An open transaction of {} has held the cursor back for {} s. Newer rows are read when it"
              + " ends",
          longest.get().session(),
          longest.get().time().toSeconds());
    }
  }

  private static long after(long millis) {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
