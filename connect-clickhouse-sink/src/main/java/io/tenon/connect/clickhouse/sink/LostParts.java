package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.Failures;
import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.Tokens;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table that is not replicated records an insert's token just before its part. A server that is
 * killed between the two then drops each retry as a repeat, of rows that it does not have.
 */
final class LostParts {
  private static final Logger LOG = LoggerFactory.getLogger(LostParts.class);

  /** No server is back so soon, so most inserts need not ask. */
  private static final Duration QUICKEST_RESTART = Duration.ofMillis(250);

  private final Session session;

  LostParts(Session session) {
    this.session = session;
  }

  /** Whether the server has started since the token was made, and so may hold it with no part. */
  boolean arePossible(StoredTable table, String token) {
    Duration age = Tokens.ageOf(token);
    return !table.isReplicated()
        && age.compareTo(QUICKEST_RESTART) > 0
        && Long.parseLong(session.execute("SELECT uptime()").get(0).get(0)) <= age.toSeconds();
  }

  /**
   * Runs an insert of the missing rows, which returns their number. If it can never succeed, it is
   * given up: the loss is rare, and each restart of the server would stop the task for good.
   */
  static void restore(Intent intent, LongSupplier insert) {
    try {
      if (insert.getAsLong() > 0) {
        LOG.warn(
            "Restored rows of {}, which the server lost when it stopped. The table's views, if it"
                + " has any, may have them twice",
            describe(intent));
      }
    } catch (MisconfigurationException | OutageException e) {
      if (e instanceof OutageException && !Failures.isTooCostly(e)) {
        throw e;
      }
      warnUnchecked(intent, Failures.explain(e));
    }
  }

  static void warnUnchecked(Intent intent, String reason) {
    LOG.warn(
        "Cannot check that the server kept {}, which was open when it stopped: {}",
        describe(intent),
        reason);
  }

  private static String describe(Intent intent) {
    Intent.Stream stream = intent.stream();
    return "the insert of %s-%s@%s to %s into %s"
        .formatted(
            stream.topic(), stream.partition(), intent.first(), intent.last(), stream.table());
  }
}
