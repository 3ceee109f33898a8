package io.tenon.connect.jdbc.dialect;

/**
 * What a server reveals about a table's history. A source compares two identities to learn whether
 * the table may have been replaced between them. Unknown text is empty, and an unknown number is
 * {@link #UNKNOWN}.
 *
 * @param server changes after a failover, and after a restore that starts a new history
 * @param logPosition the position in the server's log. On one server it only rises, unless the
 *     server's files are restored
 * @param startTime when the server started, in a unit of the dialect's choice. Two readings may
 *     differ by one unit
 * @param table changes only if the table is dropped and created again
 * @param storage changes when {@code table} does and after TRUNCATE, but also after a rebuild that
 *     keeps all rows
 * @param nextNumber the lowest number that the database would now assign to the cursor's column
 */
public record TableIdentity(
    String server,
    long logPosition,
    long startTime,
    String table,
    String storage,
    long nextNumber) {
  public static final long UNKNOWN = Long.MIN_VALUE;

  /** For a database that reveals at most an ID of the table's storage. */
  public static TableIdentity ofStorage(String storage) {
    return new TableIdentity("", UNKNOWN, UNKNOWN, "", storage, UNKNOWN);
  }
}
