package io.tenon.connect.jdbc.source.cursor;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.SourceMetrics;
import io.tenon.connect.jdbc.source.TableReader;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.plan.CursorCheck;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Times a task's polls, and looks at the server's open transactions once for all its tables. */
public final class OpenTransactionMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(OpenTransactionMonitor.class);
  private static final long FIRST_RECHECK_MS = 150;
  private static final Duration WORTH_TELLING = Duration.ofSeconds(2);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final SourceEnvironment environment;
  private final SourceConnection database;
  private final SourceMetrics metrics;
  private final ClockRegressionDetector clockSteps = new ClockRegressionDetector();
  private long pollAt;
  private long recheckAt;
  private long recheckMs;
  private long quietUntil;

  public OpenTransactionMonitor(
      SourceEnvironment environment, SourceConnection database, SourceMetrics metrics) {
    this.environment = environment;
    this.database = database;
    this.metrics = metrics;
    pollAt = environment.clock().nanoTime();
    recheckAt = pollAt;
    quietUntil = pollAt;
  }

  /** A new table does not wait for the next poll. */
  public void pollSoon() {
    pollAt = environment.options().cursor().isBulk() ? pollAt : environment.clock().nanoTime();
  }

  /**
   * Between polls, a cursor that waits for a short transaction looks again soon, and then less
   * often.
   */
  public void tick(Collection<TableReader> readers) {
    boolean bulk = environment.options().cursor().isBulk();
    boolean polling = environment.clock().nanoTime() - pollAt >= 0;
    if (bulk && readers.stream().anyMatch(TableReader::isReading)) {
      pollAt = after(environment.options().pages().pollMs());
      return;
    } else if (polling) {
      readers.forEach(TableReader::look);
    }
    if (!bulk
        && !readers.isEmpty()
        && (polling
            || (environment.clock().nanoTime() - recheckAt >= 0
                && readers.stream().anyMatch(reader -> reader.bound().isWaiting())))) {
      long asked = environment.clock().nanoTime();
      OpenTransactions transactions = transactions(readers.iterator().next().plan().cursor());
      if (environment.options().cursor().waitsForTransactions()) {
        clockSteps
            .observe(transactions.serverTime(), asked, environment.clock().nanoTime())
            .ifPresent(earliest -> readers.forEach(reader -> reader.clockSteppedBack(earliest)));
      }
      readers.forEach(reader -> reader.observe(transactions, polling));
      report(readers);
      recheckMs = polling ? FIRST_RECHECK_MS : 2 * recheckMs;
      recheckAt = after(recheckMs);
    }
    if (polling) {
      pollAt = after(environment.options().pages().pollMs());
    }
  }

  /** A replica counts as an outage, since it may be the primary a moment later. */
  private OpenTransactions transactions(Polling.Cursor cursor) {
    CursorOptions options = environment.options().cursor();
    if (!options.waitsForTransactions()) {
      return OpenTransactions.none(environment.clock().instant());
    }
    return database.call(
        connection -> {
          OpenTransactions transactions = environment.polling().openTransactions(connection, cursor);
          try {
            CursorCheck.requireNone(transactions.hazards(), options);
          } catch (OptionException refusal) {
            throw transactions.hazards().stream()
                    .allMatch(hazard -> hazard.kind() == CursorHazard.Kind.REPLICA)
                ? new OutageException(String.valueOf(refusal.getMessage()), null)
                : refusal;
          }
          return transactions;
        });
  }

  private void report(Collection<TableReader> readers) {
    Optional<SafeWatermark.Hold> longest =
        readers.stream()
            .flatMap(reader -> reader.bound().holds())
            .max(Comparator.comparing(SafeWatermark.Hold::duration));
    metrics.heldMs.set(longest.map(hold -> Math.max(1, hold.duration().toMillis())).orElse(0L));
    if (longest.isPresent()
        && longest.get().duration().compareTo(WORTH_TELLING) >= 0
        && environment.clock().nanoTime() - quietUntil >= 0) {
      quietUntil = environment.clock().nanoTime() + QUIET_NANOS;
      LOG.warn(
          "An open transaction of {} has held the cursor back for {} s. Newer rows are read when it"
              + " ends",
          longest.get().session(),
          longest.get().duration().toSeconds());
    }
  }

  private long after(long millis) {
    return environment.clock().nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
