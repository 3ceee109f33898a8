package io.tenon.connect.jdbc.dialect;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The work in progress on a server that could still write a row behind a cursor.
 *
 * @param completeBefore all work that began before this time has ended, or is among the {@code
 *     writers}
 * @param oldestSession the session that holds {@code completeBefore} back, or null if none does
 * @param hazards the reasons why there may be more open work than is listed here
 */
public record OpenTransactions(
    Instant serverTime,
    Instant completeBefore,
    @Nullable String oldestSession,
    List<Writer> writers,
    List<CursorHazard> hazards) {
  /**
   * An open transaction.
   *
   * @param id stays the same until the transaction ends or is prepared
   * @param relations the IDs of the relations that it may write to, or empty if they are not known
   * @param prepared whether it has been prepared for a two-phase commit. It had another ID before
   *     that
   */
  public record Writer(String id, String session, Set<Long> relations, boolean prepared) {}

  /** No work is in progress at the given time. */
  public static OpenTransactions none(Instant serverTime) {
    return new OpenTransactions(serverTime, serverTime, null, List.of(), List.of());
  }

  /**
   * For a database that does not show its open transactions, so that any number of them may be
   * open.
   */
  public static OpenTransactions unmonitored(Instant now) {
    CursorHazard hazard =
        new CursorHazard(CursorHazard.Kind.UNMONITORED, "the database shows no open transactions");
    return new OpenTransactions(now, now, null, List.of(), List.of(hazard));
  }
}
