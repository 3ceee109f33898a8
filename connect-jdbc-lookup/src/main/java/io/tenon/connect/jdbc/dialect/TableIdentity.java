package io.tenon.connect.jdbc.dialect;

/**
 * What a server tells about the history of a table. A source compares two of these to learn whether
 * the table may have been replaced between them. Text that is not known is empty, and a number that
 * is not known is {@link #UNKNOWN}.
 *
 * @param server differs after a fail-over, and after a restore that starts a new history
 * @param logPosition only rises on one server, unless its files are restored
 * @param startTime when the server started, in any unit, give or take one
 * @param table differs only if the table has been dropped and created again
 * @param storage differs after that and after TRUNCATE, but also after a rebuild that keeps all
 *     rows
 * @param nextNumber the least number that the database would now assign to the cursor's column
 */
public record TableIdentity(
    String server,
    long logPosition,
    long startTime,
    String table,
    String storage,
    long nextNumber) {
  public static final long UNKNOWN = Long.MIN_VALUE;

  /** For a database that tells nothing but, perhaps, its storage. */
  public static TableIdentity ofStorage(String storage) {
    return new TableIdentity("", UNKNOWN, UNKNOWN, "", storage, UNKNOWN);
  }
}
