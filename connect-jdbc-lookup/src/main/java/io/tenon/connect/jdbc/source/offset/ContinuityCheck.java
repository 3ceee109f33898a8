package io.tenon.connect.jdbc.source.offset;

import static io.tenon.connect.jdbc.dialect.TableIdentity.UNKNOWN;
import static io.tenon.connect.jdbc.source.plan.ReadOrder.isBelow;

import io.tenon.connect.core.time.Timer;
import io.tenon.connect.jdbc.dialect.CursorOrigin.Numbering;
import io.tenon.connect.jdbc.dialect.TableIdentity;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.plan.SourceEnvironment;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a table is still the one that its offset came from.
 *
 * <p>The check first reads the {@link TableIdentity}, which is cheap. If that suggests that the
 * table may have been replaced, it compares the rows behind the cursor with the offset's {@link
 * RowSample} to reach a {@link ContinuityVerdict}. A check runs before the first read, at each
 * poll, and between reading and sending each page.
 */
public final class ContinuityCheck {
  private final SourceEnvironment environment;
  private TablePlan plan;
  private PassedRows passedRows;
  private List<Object> lastRow;
  private @Nullable TableIdentity lastIdentity;
  private boolean resumed;

  /** Whether the cursor column's highest number has fallen below that of the sample's last row. */
  private boolean shrunk;

  /** Whether the table has been seen with no row behind the cursor since a row was last sent. */
  private boolean emptied;

  /**
   * When to take a new sample. Ordinary updates and deletes make an old sample match fewer rows.
   */
  private final Timer resampleTimer;

  /**
   * The result of a check. It has no effect until it is passed to {@link #accept}.
   *
   * @param stable false if the table's identity changed during the check, which must then be
   *     repeated
   * @param ends the first and last rows behind the cursor, or null if the check did not read them
   */
  public record CheckResult(
      TableIdentity identity,
      boolean stable,
      PassedRows.@Nullable Ends ends,
      ContinuityVerdict verdict) {}

  /** If {@code resumed} is true, the position comes from a stored offset and not from an option. */
  public ContinuityCheck(
      SourceEnvironment environment, TablePlan plan, List<Object> position, boolean resumed) {
    this.environment = environment;
    this.plan = plan;
    passedRows = new PassedRows(environment, plan);
    lastRow = position;
    this.resumed = resumed;
    resampleTimer = new Timer(environment.clock());
  }

  public void adopt(TablePlan next) {
    plan = next;
    passedRows = new PassedRows(environment, next);
  }

  public boolean hasRun() {
    return lastIdentity != null;
  }

  /** Called when the cursor has been rewound. The next check takes a new sample. */
  public void rewoundTo(List<Object> position) {
    movedTo(position);
    resumed = false;
    resampleTimer.dueNow();
  }

  /** Called with the position of the last row that was sent. */
  public void movedTo(List<Object> position) {
    lastRow = position;
    emptied = false;
    shrunk = false;
  }

  /** Called with the highest value of the cursor's column, which is null if the table is empty. */
  public void sawHighest(@Nullable Object highest) {
    shrunk |=
        byNumberInTable() && !lastRow.isEmpty() && (highest == null || isBelow(highest, lastRow));
  }

  /** Whether the sample's last row has a time that the server's clock has not reached. */
  public boolean isAheadOf(Instant serverTime) {
    return !lastRow.isEmpty()
        && plan.order().lead().isTime()
        && isBelow(environment.asCursor(serverTime, plan.cursor()), lastRow);
  }

  /** Runs a check. It changes no state, so it can be retried after an outage. */
  public CheckResult run(Connection connection, TableFingerprint fingerprint, List<Object> position)
      throws SQLException {
    TableIdentity identity = identity(connection, fingerprint.identity());
    if (position.isEmpty()) {
      return new CheckResult(identity, true, null, ContinuityVerdict.CONTINUE);
    }
    RowSample sample = fingerprint.sample();
    IdentityChange change = IdentityChange.between(fingerprint.identity(), identity);
    Optional<Object> time = sample.isEmpty() ? Optional.empty() : timeOfLastRow(connection, change);
    boolean wentBack = time.isPresent() && isBelow(time.get(), lastRow);
    boolean doubt = isInDoubt(change, identity, position);
    if (!wentBack && !doubt && !isSampleDue(sample)) {
      return new CheckResult(identity, true, null, ContinuityVerdict.CONTINUE);
    }
    PassedRows.Ends ends = passedRows.ends(connection, position);
    ContinuityVerdict verdict = ContinuityVerdict.CONTINUE;
    if (wentBack) {
      verdict =
          ContinuityVerdict.fail(
              "has an older version of the last row that was read, as after a fail-over, a restore"
                  + " or a step back of the clock");
    } else if (ends.last().isEmpty()) {
      verdict =
          reusesNumbers() && (resumed || !sample.isEmpty())
              ? new ContinuityVerdict(List.of(), null)
              : verdict;
    } else if (sample.isEmpty()) {
      verdict = withNoSample(identity, ends.last().get(0), position);
    } else if (doubt) {
      boolean kept = time.isPresent() || !isBelow(ends.last().get(0).position.get(0), lastRow);
      verdict =
          ContinuityVerdict.of(
              new ContinuityVerdict.Evidence(
                  plan,
                  change,
                  identity,
                  sample,
                  passedRows.sampled(),
                  ends,
                  lastRow,
                  kept,
                  numbersRose(identity, position)));
    }
    return new CheckResult(
        identity,
        !IdentityChange.between(identity, identity(connection, identity)).any(),
        ends,
        verdict);
  }

  /**
   * Whether the table's identity has changed since the last check. If so, anything read in between
   * may come from another table.
   */
  public boolean hasChanged(CheckResult finding) {
    return !finding.stable || IdentityChange.between(lastIdentity, finding.identity).any();
  }

  /**
   * Applies a finding, and returns the fingerprint for the next offsets. While the table has no row
   * behind the cursor, no row has been missed yet, but nothing shows that it is the same table
   * either. So the old fingerprint is kept until new rows are sent.
   */
  public TableFingerprint accept(
      CheckResult finding, TableFingerprint fingerprint, boolean sendsRows) {
    lastIdentity = finding.identity;
    PassedRows.Ends ends = finding.ends;
    if (ends == null) {
      return fingerprint.with(finding.identity, fingerprint.sample());
    }
    resampleTimer.dueIn(Duration.ofMillis(environment.options().tables().discoveryMs()));
    if (ends.last().isEmpty() && !sendsRows) {
      emptied = resumed || !fingerprint.sample().isEmpty();
      return fingerprint;
    }
    resumed = false;
    movedTo(ends.last().isEmpty() ? List.of() : ends.last().get(0).position);
    return fingerprint.with(finding.identity, ends.sample(passedRows.sampled()));
  }

  private boolean isSampleDue(RowSample sample) {
    return shrunk
        || emptied
        || resampleTimer.isDue()
        || (!sample.isEmpty() && !sample.isOf(passedRows.sampled()));
  }

  private boolean isInDoubt(IdentityChange change, TableIdentity now, List<Object> position) {
    if (change.server() || change.recreation() || change.storage()) {
      return true;
    } else if (plan.order().lead().isTime()) {
      return false;
    }
    return plan.cursorOrigin().numbering() != Numbering.TRACED
        || (byNumberInTable()
            && (change.restart()
                || emptied
                || ((shrunk || change.numbers()) && !numbersPast(now, position))));
  }

  /**
   * The next number is unknown if the table has no sequence, or if the user may not read the
   * sequence.
   */
  private boolean numbersRose(TableIdentity now, List<Object> position) {
    return byNumberInTable()
        && plan.cursorOrigin().numbering() == Numbering.TRACED
        && !emptied
        && !shrunk
        && (now.nextNumber() == UNKNOWN || numbersPast(now, position));
  }

  /**
   * The verdict for an offset that has no sample: one that another connector or a user wrote, or
   * one of format 1.
   */
  private ContinuityVerdict withNoSample(
      TableIdentity now, PassedRows.Row top, List<Object> position) {
    return resumed
            && byNumberInTable()
            && (emptied || (isBelow(top.position.get(0), position) && !numbersPast(now, position)))
        ? ContinuityVerdict.fail(
            "has "
                + top.position.get(0)
                + " as its highest number at or before its offset, as when its numbers have"
                + " started again")
        : ContinuityVerdict.CONTINUE;
  }

  /**
   * The time that the last sent row has now. An update only raises that time, so an older time
   * means that the table has gone back. With a primary key the query is cheap, so it runs at every
   * check of a cursor that waits for transactions. Otherwise it runs only when the server has
   * changed.
   */
  private Optional<Object> timeOfLastRow(Connection connection, IdentityChange change)
      throws SQLException {
    List<ReadOrder.Part> parts = plan.order().parts();
    if (!plan.order().lead().isTime() || parts.size() < 2 || lastRow.size() != parts.size()) {
      return Optional.empty();
    }
    List<Integer> key = plan.table().primaryKey();
    boolean keyed =
        !key.isEmpty()
            && parts.stream().skip(1).map(ReadOrder.Part::column).toList().containsAll(key);
    return change.server() || (keyed && environment.options().cursor().waitsForTransactions())
        ? passedRows.currentTimeOf(connection, lastRow)
        : Optional.empty();
  }

  /**
   * A table that is briefly missing has no identity of its own, so its last known identity is kept.
   */
  private TableIdentity identity(Connection connection, @Nullable TableIdentity last)
      throws SQLException {
    TableIdentity now = TableFingerprint.digest(plan.cursorOrigin().identity().read(connection));
    return last == null || !now.storage().isEmpty()
        ? now
        : new TableIdentity(
            now.server(),
            now.logPosition(),
            now.startTime(),
            last.table(),
            last.storage(),
            now.nextNumber());
  }

  private boolean byNumberInTable() {
    return !plan.order().lead().isTime() && plan.table().id().isTable();
  }

  private boolean reusesNumbers() {
    return byNumberInTable() && plan.cursorOrigin().numbering() == Numbering.REUSED;
  }

  private static boolean numbersPast(TableIdentity identity, List<Object> position) {
    return identity.nextNumber() != UNKNOWN && !isBelow(identity.nextNumber() - 1, position);
  }
}
