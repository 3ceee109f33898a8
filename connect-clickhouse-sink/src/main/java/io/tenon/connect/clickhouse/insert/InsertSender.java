package io.tenon.connect.clickhouse.insert;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.RowChecks;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.InsertTokens;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.time.Clock;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Sends inserts, classifies their failures, and decides whether a failed insert stored anything.
 *
 * <p>The writer splits an insert that fails with a bad record, and sends the pieces again. That
 * would duplicate any rows that the insert had stored. So a failure is a bad record only if one row
 * can cause its error code, the insert cannot have stored anything, and the same statement succeeds
 * with no rows.
 */
public final class InsertSender {
  private final ClickHouseSession session;
  private final Clock clock;
  private final ServerSettings settings;
  private boolean storedNothing;

  /**
   * An insert, ready to send.
   *
   * @param into the statement's text between {@code INSERT INTO} and {@code FORMAT}
   * @param token the deduplication token
   * @param extraSettings server settings beyond those of every insert
   */
  public record Statement(
      InsertRequest request,
      LazyRows rows,
      String into,
      ByteBuffer body,
      String token,
      @Nullable String queryId,
      Map<String, String> extraSettings) {
    public static Statement of(InsertRequest request, LazyRows rows, String token) {
      return new Statement(
          request, rows, request.into(), request.body(rows), token, null, Map.of());
    }

    /** The same statement under this query id, or under one that the server chooses. */
    public Statement under(@Nullable String id) {
      return new Statement(request, rows, into, body, token, id, extraSettings);
    }
  }

  public InsertSender(ClickHouseSession session, ServerSettings settings, Clock clock) {
    this.clock = clock;
    this.session = session;
    this.settings = settings;
  }

  /** Throws {@link TableChangedException} unless the table and its shards are as described. */
  public void checkUnchanged(ClickHouseTable table) {
    Sharding sharding = table.layout().sharding();
    if (!new SystemTables(session).version(table.stored().name()).equals(table.stored().version())
        || (sharding != null && !sharding.isCurrent(session))) {
      throw new TableChangedException(table.table());
    }
  }

  /** Sends an insert with no rows, which meets every error that is not caused by a row. */
  public void sendEmptyInsert(InsertRequest request) {
    post(Statement.of(request, LazyRows.NONE, InsertTokens.next(clock)));
  }

  /** Whether the last call of {@link #send} failed, and is known to have stored nothing. */
  public boolean storedNothing() {
    return storedNothing;
  }

  /**
   * Throws as {@link io.tenon.connect.core.store.FencedInsert#send} does. If a search for missing
   * rows is undecided or exceeds a limit, the exception keeps the server's error code.
   */
  public void send(Statement statement) {
    ClickHouseTable table = statement.request().table();
    for (boolean again = false; ; again = true) {
      storedNothing = false;
      try {
        post(statement);
        return;
      } catch (MisconfigurationException e) {
        throw classify(e, statement);
      } catch (OutageException e) {
        storedNothing =
            ClickHouseErrorClassifier.isConnectFailure(e)
                || (table.layout().isLocal() && precedesAnyCommit(e, table));
        if (!ClickHouseErrorClassifier.isUnexpectedEof(e)) {
          throw e;
        }
        // This code usually means that the body was cut short, which is an outage. But a row can
        // cause it too, and then it recurs on a second try.
        boolean mayRepeat = table.layout().isLocal() && refusesAtomically(table, false);
        if (mayRepeat ? again : failsRowChecks(statement)) {
          throw asBadRecord(e, statement.request());
        } else if (!mayRepeat) {
          throw e;
        }
      }
    }
  }

  /**
   * Whether the failure came before any part was committed. That includes running out of memory in
   * an insert that makes only one part, because the memory is needed to build the part.
   */
  private static boolean precedesAnyCommit(OutageException failure, ClickHouseTable table) {
    TableMetadata stored = table.stored();
    return ClickHouseErrorClassifier.isEarlyRefusal(failure)
        || (ClickHouseErrorClassifier.isOutOfMemory(failure)
            && stored.isMergeTree()
            && stored.partitionKey().isEmpty()
            && stored.downstream().isEmpty()
            && !stored.engineClauses().contains("prewarm"));
  }

  private ConnectException classify(MisconfigurationException failure, Statement statement) {
    ClickHouseTable table = statement.request().table();
    if (ClickHouseErrorClassifier.hasCode(failure, ClickHouseErrorClassifier.FENCED)) {
      storedNothing = true;
      checkUnchanged(table);
      return new FencedException(failure);
    } else if (ClickHouseErrorClassifier.hasCode(failure, ClickHouseErrorClassifier.UNDECIDED)) {
      return failure;
    } else if (ClickHouseErrorClassifier.mayBeCausedByRow(failure)
        && (refusesAtomically(table, ClickHouseErrorClassifier.isConstraintViolation(failure))
            || failsRowChecks(statement))) {
      return asBadRecord(failure, statement.request());
    }
    storedNothing =
        table.layout().isLocal()
            && (ClickHouseErrorClassifier.isEarlyRefusal(failure)
                || (ClickHouseErrorClassifier.isStatementError(failure)
                    && table.stored().downstream().isEmpty()));
    return cannotWrite(failure, table);
  }

  /** Blames a row for the failure, unless the insert also fails with no rows. */
  private ConnectException asBadRecord(ConnectException failure, InsertRequest request) {
    ClickHouseTable table = request.table();
    storedNothing = true;
    checkUnchanged(table);
    try {
      sendEmptyInsert(request.withoutFence());
    } catch (MisconfigurationException evenWithNoRows) {
      return cannotWrite(failure, table);
    }
    return new BadRecordException(
        table.table().name() + " refused the record: " + ClickHouseErrorClassifier.explain(failure),
        ClickHouseErrorClassifier.rowAtFault(failure));
  }

  /** Whether, in this layout, an error that a row causes comes before any row is stored. */
  private static boolean refusesAtomically(ClickHouseTable table, boolean ofConstraint) {
    StorageLayout layout = table.layout();
    Sharding sharding = layout.sharding();
    if (sharding != null && !sharding.key().isEmpty()) {
      return false;
    } else if (ofConstraint) {
      return layout.hidden().isEmpty() && !layout.hasConstraintBehindAView();
    }
    return Stream.concat(
            Stream.of(table.stored()), layout.direct().stream().map(StorageTable::table))
        .noneMatch(each -> !each.downstream().isEmpty() || each.mayFailHalfway());
  }

  /**
   * Whether the rows fail the checks that the server makes before it stores any row. Only the
   * checks are run, so this stores nothing.
   */
  private boolean failsRowChecks(Statement statement) {
    ClickHouseTable table = statement.request().table();
    Sharding sharding = table.layout().sharding();
    List<String> checks =
        sharding == null
            ? RowChecks.of(table.stored())
            : sharding.checksOfAnyInsert(table.stored());
    if (checks.isEmpty()) {
      return false;
    }
    InsertRequest request = statement.request().fencedBy("1");
    try {
      post(
          new Statement(
              request,
              statement.rows(),
              request.intoCheckingOnly(checks),
              request.body(statement.rows()),
              InsertTokens.next(clock),
              null,
              Map.of()));
      return false;
    } catch (MisconfigurationException | OutageException e) {
      if (e instanceof OutageException && !ClickHouseErrorClassifier.isUnexpectedEof(e)) {
        throw e;
      }
      return ClickHouseErrorClassifier.mayBeCausedByRow(e)
          || ClickHouseErrorClassifier.isUnexpectedEof(e);
    }
  }

  private ConnectException cannotWrite(ConnectException failure, ClickHouseTable table) {
    checkUnchanged(table);
    return new MisconfigurationException(
        "cannot write to "
            + table.table().name()
            + ": "
            + ClickHouseErrorClassifier.explain(failure),
        failure);
  }

  private void post(Statement statement) {
    ClickHouseTable table = statement.request().table();
    Sharding sharding = table.layout().sharding();
    Map<String, String> all =
        new HashMap<>(sharding == null ? Map.of() : sharding.pinToShard(statement.token()));
    all.putAll(settings.forInsert(statement.rows().size(), statement.token()));
    all.putAll(statement.extraSettings());
    session.insert(
        table.stored().name().database(),
        statement.into(),
        statement.body(),
        all,
        statement.queryId());
  }
}
