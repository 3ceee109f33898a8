package io.tenon.connect.jdbc.dialect;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The work in progress on a server that could still write a row behind a cursor.
 *
 * @param clock the server's
 * @param settled all work that began before this has ended, or is among the {@code writers}
 * @param unsettledBy the session that keeps {@code settled} back, if one does
 */
public record Activity(
    Instant clock, Instant settled, @Nullable String unsettledBy, List<Writer> writers) {
  /**
   * An open transaction.
   *
   * @param id lasts as long as it does
   * @param relations what it may write to. Empty if that is not known
   */
  public record Writer(String id, String session, Set<Long> relations) {}

  /** Where nothing is known but the time. */
  public static Activity unwatched(Instant clock) {
    return new Activity(clock, clock, null, List.of());
  }
}
