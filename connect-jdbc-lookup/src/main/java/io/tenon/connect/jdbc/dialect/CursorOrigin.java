package io.tenon.connect.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Where the values of a table's cursor come from.
 *
 * @param relations an {@link OpenTransactions.Writer} that has drawn a number writes to one of
 *     these. Empty if that is not known, and for a cursor of times
 */
public record CursorOrigin(
    Set<Long> relations, List<CursorHazard> hazards, Numbering numbering, IdentityQuery identity) {
  /** How the numbers of a table can start again. */
  public enum Numbering {
    /** Only in ways that change the {@link TableIdentity}. */
    TRACED,
    /** Also with no trace, when someone empties the table. */
    UNTRACED,
    /** Also in ordinary use: the number of a deleted row is given to the next row. */
    REUSED
  }

  /** Reads the table's identity as it is now, on a connection in auto-commit mode. */
  public interface IdentityQuery {
    TableIdentity read(Connection connection) throws SQLException;
  }
}
