package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.cursor.ClockRegressionDetector;
import io.tenon.connect.jdbc.source.cursor.SafeWatermark;
import io.tenon.connect.jdbc.source.read.CursorCheck;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.read.SourceEnvironment;
import io.tenon.connect.jdbc.source.read.SourceMetrics;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Times a task's polls, and looks at the server's open transactions once for all its tables. */
final class OpenTransactionMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(OpenTransactionMonitor.class);
  private static final long FIRST_RECHECK_MS = 150;
  private static final Duration WORTH_TELLING = Duration.ofSeconds(2);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final SourceEnvironment context;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final ClockRegressionDetector clockSteps = new ClockRegressionDetector();
  private long pollAt;
  private long recheckAt;
  private long recheckMs;
  private long quietUntil;

  OpenTransactionMonitor(
      SourceEnvironment context, SourceConnection database, SourceMetrics metrics) {
    this.context = context;
    this.database = database;
    this.metrics = metrics;
    pollAt = context.clock().nanoTime();
    recheckAt = pollAt;
    quietUntil = pollAt;
  }

  /** A new table does not wait for the next poll. */
  void pollSoon() {
    pollAt = context.options().cursor().isBulk() ? pollAt : context.clock().nanoTime();
  }

  /**
   * Between polls, a cursor that waits for a short transaction looks again soon, and then less
   * often.
   */
  void tick(Collection<TableReader> readers) {
    boolean bulk = context.options().cursor().isBulk();
    boolean polling = context.clock().nanoTime() - pollAt >= 0;
    if (bulk && readers.stream().anyMatch(TableReader::isReading)) {
      pollAt = after(context.options().pages().pollMs());
      return;
    } else if (polling) {
      readers.forEach(TableReader::look);
    }
    if (!bulk
        && !readers.isEmpty()
        && (polling
            || (context.clock().nanoTime() - recheckAt >= 0
                && readers.stream().anyMatch(reader -> reader.bound().isWaiting())))) {
      long asked = context.clock().nanoTime();
      OpenTransactions activity = activity(readers.iterator().next().plan().cursor());
      if (context.options().cursor().waits()) {
        clockSteps
            .observe(activity.serverTime(), asked, context.clock().nanoTime())
            .ifPresent(earliest -> readers.forEach(reader -> reader.clockSteppedBack(earliest)));
      }
      readers.forEach(reader -> reader.observe(activity, polling));
      report(readers);
      recheckMs = polling ? FIRST_RECHECK_MS : 2 * recheckMs;
      recheckAt = after(recheckMs);
    }
    if (polling) {
      pollAt = after(context.options().pages().pollMs());
    }
  }

  /** A replica counts as an outage, since it may be the primary a moment later. */
  private OpenTransactions activity(Polling.Cursor cursor) {
    CursorOptions options = context.options().cursor();
    if (!options.waits()) {
      return OpenTransactions.none(context.clock().instant());
    }
    return database.call(
        connection -> {
          OpenTransactions activity = context.polling().openTransactions(connection, cursor);
          try {
            CursorCheck.requireNone(activity.hazards(), options);
          } catch (OptionException refusal) {
            throw activity.hazards().stream()
                    .allMatch(hazard -> hazard.kind() == CursorHazard.Kind.REPLICA)
                ? new OutageException(String.valueOf(refusal.getMessage()), null)
                : refusal;
          }
          return activity;
        });
  }

  private void report(Collection<TableReader> readers) {
    Optional<SafeWatermark.Hold> longest =
        readers.stream()
            .flatMap(reader -> reader.bound().holds())
            .max(Comparator.comparing(SafeWatermark.Hold::time));
    metrics.heldMs.set(longest.map(hold -> Math.max(1, hold.time().toMillis())).orElse(0L));
    if (longest.isPresent()
        && longest.get().time().compareTo(WORTH_TELLING) >= 0
        && context.clock().nanoTime() - quietUntil >= 0) {
      quietUntil = context.clock().nanoTime() + QUIET_NANOS;
      LOG.warn(
          "An open transaction of {} has held the cursor back for {} s. Newer rows are read when it"
              + " ends",
          longest.get().session(),
          longest.get().time().toSeconds());
    }
  }

  private long after(long millis) {
    return context.clock().nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
