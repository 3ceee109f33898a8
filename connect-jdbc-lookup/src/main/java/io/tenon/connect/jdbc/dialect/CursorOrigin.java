package io.tenon.connect.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Where the values of a table's cursor come from.
 *
 * @param relations the IDs of the cursor's tables and sequences. An {@link OpenTransactions.Writer}
 *     that has taken a cursor number writes to at least one of them. Empty if they are not known,
 *     and for a timestamp cursor
 */
public record CursorOrigin(
    Set<Long> relations, List<CursorHazard> hazards, Numbering numbering, IdentityQuery identity) {
  /** How a table's numbering can restart from a lower number. */
  public enum Numbering {
    /** Only in ways that change the {@link TableIdentity}. */
    TRACED,
    /** Also without changing the identity, when someone empties the table. */
    UNTRACED,
    /** Also in ordinary use: the number of a deleted row is given to the next row. */
    REUSED
  }

  /** Reads the table's current identity. The connection must be in auto-commit mode. */
  public interface IdentityQuery {
    TableIdentity read(Connection connection) throws SQLException;
  }
}
