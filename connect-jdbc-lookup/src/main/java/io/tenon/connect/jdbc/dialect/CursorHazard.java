package io.tenon.connect.jdbc.dialect;

/**
 * A reason why a source's cursor could pass a row that commits later.
 *
 * @param problem a clause that ends with the cure, if the database has one
 */
public record CursorHazard(Kind kind, String problem) {
  /** What the source can do about a hazard. */
  public enum Kind {
    /** The writers' transactions cannot be seen. A delay that outlasts them makes up for that. */
    UNMONITORED,
    /** The same on a replica, which a fail-over may turn into the primary at any moment. */
    REPLICA,
    /** Rows appear behind the cursor after any length of time, so no delay helps. */
    UNORDERED
  }
}
