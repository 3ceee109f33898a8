package io.tenon.connect.jdbc.dialect;

/**
 * A reason why a source's cursor could pass a row that commits later.
 *
 * @param problem a clause for the error message. It ends with the remedy, if the database has one
 */
public record CursorHazard(Kind kind, String problem) {
  /** What the source can do about a hazard. */
  public enum Kind {
    /**
     * The writers' open transactions are not visible. A delay that is longer than any transaction
     * makes the cursor safe.
     */
    UNMONITORED,
    /**
     * The primary's open transactions are not visible on this replica. A failover may make the
     * replica the primary at any moment.
     */
    REPLICA,
    /** Rows can appear behind the cursor after any length of time, so no delay helps. */
    UNORDERED
  }
}
