package io.tenon.connect.clickhouse.recovery;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.insert.MissingRowsQuery;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.Deduplication;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.InsertIntent;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves an insert in doubt, once the task has read its records again.
 *
 * <p>The invariant is that each row ends up stored exactly once, or else the task fails. The
 * resolver tries these in order, and stops at the first that is conclusive:
 *
 * <ol>
 *   <li>Send the rows again under the insert's deduplication token, which is idempotent while the
 *       tables remember the token. That is not conclusive after a restart, because a server can be
 *       killed between recording a token and committing its part.
 *   <li>Look the insert up in the {@link QueryLog}.
 *   <li>If the engine collapses duplicates, let the rows be sent again as new.
 *   <li>Search the table for the rows, and insert the missing parts, with {@link MissingRowsQuery}.
 * </ol>
 *
 * <p>If none is conclusive, the task fails with a message that says what an operator should check.
 */
final class InDoubtResolver {
  private static final Logger LOG = LoggerFactory.getLogger(InDoubtResolver.class);

  private final FencedInsertFactory.Services services;
  private final List<InsertIntent> open;
  private final EncodedInsert encoded;
  private final WatermarkEvidence evidence;
  private final FencedInsertFactory.AttemptOutcome finding;
  private final Fence fence;
  private final ClickHouseTable table;
  private final StorageLayout layout;
  private final InsertMetadata metadata;

  /**
   * Whether this task has all of the insert's streams. A rebalance may have given some to other
   * tasks.
   */
  private final boolean hasAllStreams;

  /** Whether the rows that were rebuilt from Kafka equal the rows that were first sent. */
  private final boolean sameRows;

  /** The token of this attempt, and the condition that holds while its intents are the newest. */
  record Fence(String token, String sql) {}

  InDoubtResolver(
      FencedInsertFactory.Services services,
      List<InsertIntent> open,
      EncodedInsert encoded,
      WatermarkEvidence evidence,
      FencedInsertFactory.AttemptOutcome finding,
      Fence fence) {
    this.services = services;
    this.open = open;
    this.encoded = encoded;
    this.evidence = evidence;
    this.finding = finding;
    this.fence = fence;
    table = encoded.request().table();
    layout = table.layout();
    metadata = evidence.metadata();
    hasAllStreams = open.size() == metadata.size().streams();
    sameRows =
        IntStream.range(0, open.size())
            .allMatch(
                i ->
                    InsertMetadata.of(open.get(i), services.clock())
                        .digest()
                        .equals(encoded.digests().get(i)));
  }

  /**
   * The time that goes into the deduplication token of a repair. A restarted shard may remember the
   * insert's token and yet have lost its rows, so the repair needs a new token. An earlier try of
   * the repair may still be running on a shard, so that token stays the same until the next
   * restart.
   */
  long repairedAt() {
    if (layout.sharding() == null || !evidence.hasRestarted()) {
      return metadata.repairedAt();
    }
    return evidence.hasRestartedSince(metadata.repairedAt())
        ? evidence.now().time()
        : metadata.repairedAt();
  }

  /** Returns true if the rows are stored, and false if they may be sent as new. */
  boolean resolve() {
    if (canDeduplicate()) {
      try {
        resendWithToken();
        if (!evidence.hasRestarted()) {
          return true;
        }
      } catch (BadRecordException e) {
        if (sameRows && metadata.checksDigest().equals(table.checksDigest())) {
          return resolved("the table refuses it, as it must have done before", false);
        }
      }
    }
    FencedInsertFactory.requireNotRunning(services, metadata, fence.sql);
    QueryLog.Outcome entry =
        new QueryLog(
                sql -> services.session().executeIfAllowed(sql, Map.of()),
                services.options().connection().settings(),
                services.clock())
            .find(
                metadata,
                fence.token,
                layout.storages().stream().allMatch(each -> each.table().isMergeTree()));
    if (entry == QueryLog.Outcome.FINISHED) {
      return resolved("the query log shows that it was stored", true);
    } else if (entry == QueryLog.Outcome.STORED_NOTHING && isLogComplete()) {
      return resolved("the query log shows that it stored nothing", false);
    } else if (layout.collapsesDuplicates() && !layout.direct().isEmpty()) {
      return resolved("the table keeps one of equal rows, so it is sent again", false);
    }
    return search();
  }

  /**
   * Whether sending the rows again under the deduplication token is safe and useful. It proves
   * nothing after a restart, but on a sharded table it still keeps out an earlier attempt that
   * another shard is running.
   */
  private boolean canDeduplicate() {
    return hasAllStreams
        && evidence.remembersToken()
        && evidence.makesSameParts(sameRows)
        && (!evidence.hasRestarted() || (layout.sharding() != null && !layout.hasViews()));
  }

  private boolean isLogComplete() {
    return layout.isLocal() && evidence.isSameServer() && !evidence.hasRestarted();
  }

  /** The statement expires, because the tables may have forgotten the token if it arrives late. */
  private void resendWithToken() {
    long deadline = (evidence.now().time() + WatermarkEvidence.LIFETIME.toMillis()) / 1000;
    String inTime =
        ClickHouseSyntax.failIf(
                "now() > " + deadline, "too late", ClickHouseErrorClassifier.EXPIRED)
            + " = 0";
    String into = encoded.request().fencedBy(fence.sql + " AND " + inTime).into();
    services.sender().send(encoded.statement(into, metadata.insertToken(), metadata, Map.of()));
  }

  private boolean search() {
    if (!layout.keepsRowsAsSent()) {
      throw undecided("the table's engine does not keep rows as they were sent");
    } else if (!evidence.isSameServer()) {
      throw undecided("it was sent to another server than the one that answers now");
    }
    boolean viewsFollow =
        !layout.hasViews()
            || (layout.isLocal()
                && services.settings().supports(ServerSettings.COMMIT_BEFORE_VIEWS));
    MissingRowsQuery.Premises premises =
        new MissingRowsQuery.Premises(
            evidence.lastBlockBefore(),
            evidence.rows(),
            sameRows && viewsFollow && evidence.rowsAreIntact(),
            !layout.hasViews() || finding.viewsGrewByOnePart(),
            finding.grewByInsert());
    if (!new MissingRowsQuery(encoded.request(), premises).hasColumnsToCompare()) {
      throw undecided("no column that each of its rows has can be compared");
    }
    synchroniseReplicas();
    try {
      sendMissing(premises);
      return resolved("the table was searched, and given the rows that it lacked, if any", true);
    } catch (BadRecordException refusal) {
      // The caller will split the insert to find the bad record. That is safe only if the table has
      // none of the rows.
      try {
        sendMissing(premises.forAbsenceOnly());
        return resolved("the table was given its rows", true);
      } catch (BadRecordException again) {
        return resolved("the table has none of its rows, and refuses one", false);
      }
    }
  }

  private void sendMissing(MissingRowsQuery.Premises premises) {
    String into =
        encoded.request().intoWhereMissing(new MissingRowsQuery(encoded.request(), premises));
    Map<String, String> settings =
        services.settings().forSearch(services.options().connection().insertTimeout().dividedBy(2));
    Sharding sharding = layout.sharding();
    if (sharding != null) {
      settings.putAll(sharding.pinToShard(metadata.insertToken()));
    }
    try {
      services.sender().send(encoded.statement(into, repairToken(), metadata, settings));
    } catch (MisconfigurationException | OutageException e) {
      if (ClickHouseErrorClassifier.hasCode(e, ClickHouseErrorClassifier.UNDECIDED)) {
        throw undecided(whyUndecided(premises));
      } else if (ClickHouseErrorClassifier.isLimitExceeded(e)
          || ClickHouseErrorClassifier.isAccessDenied(e)) {
        RuntimeException stop =
            undecided(
                "the search for its rows failed with " + ClickHouseErrorClassifier.explain(e));
        // A busy server may be quicker on a retry. If the retries run out, the user sees this
        // message.
        throw ClickHouseErrorClassifier.isTimeout(e)
            ? new OutageException(String.valueOf(stop.getMessage()), e)
            : stop;
      }
      throw e;
    }
  }

  /**
   * The deduplication token for the missing rows. The insert's own token is safest, unless a table
   * may remember that token for rows that it does not have.
   */
  private String repairToken() {
    if (hasAllStreams && !evidence.hasRestarted()) {
      return metadata.insertToken();
    }
    return hasAllStreams && layout.sharding() != null
        ? metadata.insertToken() + "-" + repairedAt()
        : fence.token;
  }

  /**
   * Makes sure that the replica which answers the search has every part. A SharedMergeTree needs no
   * synchronisation.
   */
  private void synchroniseReplicas() {
    StorageTable storage = layout.direct().get(0);
    if (!storage.table().engine().startsWith("Replicated")) {
      return;
    }
    String cluster = storage.cluster().isEmpty() ? services.options().cluster() : storage.cluster();
    String sync =
        "SYSTEM SYNC REPLICA "
            + (cluster.isEmpty() ? "" : "ON CLUSTER " + ClickHouseSyntax.name(cluster) + " ")
            + storage.table().name().sql()
            + " LIGHTWEIGHT";
    if (cluster.isEmpty() && services.intents().table().isReplicated()) {
      throw undecided("its token may be forgotten, and without clusterName a replica may lag");
    } else if (services.session().executeIfAllowed(sync, Map.of()).isEmpty()) {
      throw undecided("its token may be forgotten, and the server refuses " + sync);
    }
  }

  private String whyUndecided(MissingRowsQuery.Premises premises) {
    if (!sameRows) {
      return "its records now give other rows than were sent";
    } else if (!evidence.rowsAreIntact()) {
      return "rows of the table may have been changed or deleted since";
    } else if (!premises.viewsHaveFoundRows() || !premises.absenceIsProof()) {
      return "the tables behind its views cannot be searched";
    }
    return "the table has equal rows of other records, or hides or expires rows";
  }

  private boolean resolved(String how, boolean stored) {
    LOG.info("The insert of {} was in doubt: {}", describe(), how);
    return stored;
  }

  private MisconfigurationException undecided(String reason) {
    String tables =
        layout.storages().stream()
            .map(each -> each.table().name().toString())
            .distinct()
            .collect(joining(", "));
    String windows =
        layout.storages().stream()
            .filter(each -> each.table().isMergeTree() && each.deduplication().window() == 0)
            .map(each -> ", or " + Deduplication.alterFor(each.table()))
            .collect(joining());
    return new MisconfigurationException(
        "cannot tell whether the insert of "
            + describe()
            + " was stored: "
            + reason
            + ". Check whether the rows of those records are in "
            + tables
            + (layout.hidden().isEmpty() ? "" : " and " + layout.hidden())
            + ", and make sure that either all or none of them are. Then run one of these"
            + " statements, and restart the task.\nIf all are there: "
            + services.intents().manualResolutionSql(open, true)
            + "\nIf none is there: "
            + services.intents().manualResolutionSql(open, false)
            + "\nThe sink settles more by itself after GRANT SELECT ON system.query_log"
            + windows);
  }

  private String describe() {
    return open.stream()
            .map(
                intent ->
                    "%s-%s@%s to %s"
                        .formatted(
                            intent.stream().topic(),
                            intent.stream().partition(),
                            intent.first(),
                            intent.last()))
            .collect(joining(", "))
        + " into "
        + table.table().name();
  }
}
