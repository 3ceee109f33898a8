package io.tenon.connect.jdbc.source.offset;

import static io.tenon.connect.jdbc.dialect.TableIdentity.UNKNOWN;

import io.tenon.connect.jdbc.dialect.TableIdentity;
import org.jspecify.annotations.Nullable;

/**
 * How two identities of a table differ. A part that is unknown in either identity counts as
 * unchanged.
 *
 * @param server the server is a different one, or its log position has gone back
 * @param restart the server has restarted
 * @param recreation the same server has another table of that name
 * @param storage the table has been truncated, rebuilt or replaced
 * @param numbers the next number that the database would assign has gone back
 */
record IdentityChange(
    boolean server, boolean restart, boolean recreation, boolean storage, boolean numbers) {
  private static final IdentityChange NONE = new IdentityChange(false, false, false, false, false);

  static IdentityChange between(@Nullable TableIdentity then, TableIdentity now) {
    if (then == null) {
      return NONE;
    }
    boolean server =
        differ(then.server(), now.server()) || fell(then.logPosition(), now.logPosition());
    return new IdentityChange(
        server,
        then.startTime() != UNKNOWN
            && now.startTime() != UNKNOWN
            && Math.abs(then.startTime() - now.startTime()) > 1,
        !server && differ(then.table(), now.table()),
        differ(then.storage(), now.storage()),
        fell(then.nextNumber(), now.nextNumber()));
  }

  boolean any() {
    return !equals(NONE);
  }

  boolean isOnlyRestart() {
    return restart && !server && !recreation && !storage && !numbers;
  }

  private static boolean differ(String then, String now) {
    return !then.isEmpty() && !now.isEmpty() && !then.equals(now);
  }

  private static boolean fell(long then, long now) {
    return now != UNKNOWN && now < then;
  }
}
