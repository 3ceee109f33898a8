package io.tenon.connect.jdbc.source.offset;

import io.tenon.connect.jdbc.dialect.CursorOrigin.Numbering;
import io.tenon.connect.jdbc.dialect.TableIdentity;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The decision about a table that may have been replaced, made from the rows behind its cursor:
 * continue, rewind or fail. Updates and deletes are ordinary, so in most cases one sampled row that
 * is unchanged is enough to continue.
 *
 * @param rewindTo the position to rewind the cursor to. Every row after that position is new or has
 *     changed, so no row is sent twice
 * @param problem why reading cannot continue, worded to follow the table's name in a message
 */
public record ContinuityVerdict(@Nullable List<Object> rewindTo, @Nullable String problem) {
  public static final ContinuityVerdict CONTINUE = new ContinuityVerdict(null, null);

  /**
   * The facts from which a verdict is made.
   *
   * @param ends the first and last rows behind the cursor, of which there is at least one
   * @param lastRow the position of the sample's last row
   * @param lastRowKept whether that row is still there, perhaps with a later time
   * @param numbersRose whether the numbering is known not to have restarted: a restart would have
   *     left a trace, and there is none
   */
  record Evidence(
      TablePlan plan,
      IdentityChange change,
      TableIdentity identity,
      RowSample sample,
      SampledColumns columns,
      PassedRows.Ends ends,
      List<Object> lastRow,
      boolean lastRowKept,
      boolean numbersRose) {
    private boolean byNumber() {
      return !plan.order().lead().isTime();
    }

    private boolean reused() {
      return byNumber() && plan.cursorOrigin().numbering() == Numbering.REUSED;
    }

    /** A server that has lost rows assigns their numbers to new rows. */
    private boolean mayRepeatNumbers() {
      return reused() || (byNumber() && (change.server() || change.restart() || change.numbers()));
    }

    /**
     * The weakest match that identifies a row. A matching timestamp or UUID is enough after a
     * fail-over or a restart, but not for a table that may have been refilled from a copy.
     */
    private RowSample.Match leastMatch() {
      return change.server() || (change.restart() && !change.storage())
          ? RowSample.Match.STAMPED
          : RowSample.Match.FILLED;
    }

    private Optional<PassedRows.Row> newest(List<PassedRows.Row> rows, RowSample.Match least) {
      return rows.stream()
          .filter(row -> sample.match(columns, row.checksums).compareTo(least) >= 0)
          .findFirst();
    }
  }

  static ContinuityVerdict fail(String problem) {
    return new ContinuityVerdict(null, problem);
  }

  static ContinuityVerdict of(Evidence evidence) {
    if (evidence.change.recreation()) {
      return fail("has been created anew, and has rows behind its offset");
    } else if (evidence.change.server() && !evidence.lastRowKept) {
      return fail("has lost the last row that was read, in a fail-over or a restore");
    }
    Optional<PassedRows.Row> kept =
        Stream.of(
                evidence.reused() ? RowSample.Match.SAME : evidence.leastMatch(),
                evidence.leastMatch())
            .flatMap(least -> evidence.newest(evidence.ends.last(), least).stream())
            .findFirst();
    return kept.isPresent() ? withRowKept(kept.get(), evidence) : withNoLastRowKept(evidence);
  }

  private static ContinuityVerdict withRowKept(PassedRows.Row kept, Evidence evidence) {
    if (!evidence.mayRepeatNumbers()) {
      // A reload in progress may not have reached the last rows yet, and may give them other
      // values.
      return evidence.byNumber() && evidence.plan.table().id().isTable() && !evidence.lastRowKept
          ? new ContinuityVerdict(evidence.ends.last().get(0).position, null)
          : CONTINUE;
    } else if (evidence.change.numbers()
        && kept.position.get(0) instanceof Long number
        && evidence.identity.nextNumber() <= number) {
      return fail(
          "numbers its rows from " + evidence.identity.nextNumber() + " again, behind its offset");
    }
    return kept.position.equals(evidence.lastRow)
        ? CONTINUE
        : new ContinuityVerdict(kept.position, null);
  }

  private static ContinuityVerdict withNoLastRowKept(Evidence evidence) {
    IdentityChange change = evidence.change;
    if (change.isOnlyRestart() && evidence.lastRowKept && evidence.numbersRose) {
      // One UPDATE can change every sampled row, and a restart alone is no sign of another table.
      return CONTINUE;
    }
    boolean allSeen = evidence.ends.last().size() < RowSample.LAST_ROWS;
    // A table that has only its first rows after a truncation may be in the middle of a reload.
    if (!evidence.mayRepeatNumbers()
        && (evidence.lastRowKept || !change.storage())
        && evidence.newest(evidence.ends.first(), evidence.leastMatch()).isPresent()) {
      return CONTINUE;
    } else if (allSeen
        && (evidence.reused()
            || (evidence.mayRepeatNumbers()
                && !change.server()
                && !change.storage()
                && !change.numbers()))) {
      return new ContinuityVerdict(List.of(), null);
    }
    return fail(
        "has other rows behind its offset than those that were read, as when it has been created"
            + " anew, truncated or restored");
  }
}
