package io.tenon.connect.jdbc.dialect;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The work in progress on a server that could still write a row behind a cursor.
 *
 * @param serverTime the server's
 * @param completeBefore all work that began before this has ended, or is among the {@code writers}
 * @param oldestSession the session that keeps {@code settled} back, if one does
 * @param hazards the reasons why there may be more such work than is shown here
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
   * @param id lasts as long as the transaction does, or until it is prepared
   * @param relations what it may write to. Empty if that is not known
   * @param prepared whether it has been prepared for a two-phase commit, and had another id before
   */
  public record Writer(String id, String session, Set<Long> relations, boolean prepared) {}

  /** Where nothing is known but the time. */
  public static OpenTransactions none(Instant serverTime) {
    return new OpenTransactions(serverTime, serverTime, null, List.of(), List.of());
  }

  /** For a database that does not show its open transactions, so that there may be any. */
  public static OpenTransactions unmonitored(Instant now) {
    CursorHazard hazard =
        new CursorHazard(CursorHazard.Kind.UNMONITORED, "the database shows no open transactions");
    return new OpenTransactions(now, now, null, List.of(), List.of(hazard));
  }
}
