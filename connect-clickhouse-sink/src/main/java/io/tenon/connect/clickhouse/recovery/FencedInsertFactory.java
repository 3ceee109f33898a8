package io.tenon.connect.clickhouse.recovery;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.insert.InsertSender;
import io.tenon.connect.clickhouse.state.BlockWatermarks;
import io.tenon.connect.clickhouse.state.ClickHouseReplayLog;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.clickhouse.state.IntentTable;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.InsertTokens;
import io.tenon.connect.core.store.StreamInsert;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates the fenced inserts of {@code exactly_once}, and remembers what this task has learned
 * about their outcomes.
 *
 * <p>An insert is in doubt if its reply is lost, or if its task or its server dies. Sending its
 * rows again could duplicate them, and not sending them could lose them. The invariant is that rows
 * are sent as new only when no earlier attempt has stored them or still can. Each attempt has its
 * own token, and runs only while the intents with that token are the newest, so claiming an attempt
 * fences all earlier attempts. There are three kinds of attempt, in this order:
 *
 * <ol>
 *   <li>The {@linkplain #first first attempt} reads the tables' block number watermarks, has them
 *       recorded in its intents, and sends the rows. A healthy insert ends here.
 *   <li>A {@linkplain #takeover takeover} sends no rows. It makes sure that the server no longer
 *       runs the insert, and reads the watermarks again. If no table has a new part, the insert
 *       stored nothing.
 *   <li>A {@linkplain #completion completion} has the rows again, and gives them to {@link
 *       InDoubtResolver}.
 * </ol>
 */
public final class FencedInsertFactory {
  private static final Logger LOG = LoggerFactory.getLogger(FencedInsertFactory.class);
  private static final int MAX_FINDINGS = 20_000;

  /**
   * How long the watermarks of a table that is not local are cached. They only bound the number of
   * new parts, so they need not be fresh.
   */
  private static final Duration REMOTE_WATERMARKS_LIFETIME = Duration.ofSeconds(1);

  private final Services services;
  private final String taskId;
  private final LostPartDetector lostParts = new LostPartDetector();

  /** Keyed by the attempt's token. The oldest finding is evicted first. */
  private final Map<String, AttemptOutcome> findings = new LinkedHashMap<>();

  private final Map<StorageLayout, BlockWatermarks> remoteWatermarks = new HashMap<>();
  private long remoteWatermarksSince;

  /** The parts of the store that attempts use. */
  public record Services(
      ClickHouseSinkOptions options,
      ClickHouseSession session,
      ServerSettings settings,
      IntentTable intents,
      ClickHouseReplayLog replays,
      BlockWatermarkReader watermarks,
      InsertSender sender,
      Clock clock) {}

  /**
   * What this task knows about an attempt that can no longer store rows. The tables' growth is
   * measured once, before this task writes to them again, and counts only if no other task has
   * written either.
   *
   * @param unsent whether the attempt is known to have stored nothing
   */
  record AttemptOutcome(boolean unsent, boolean grewByInsert, boolean viewsGrewByOnePart) {
    static final AttemptOutcome UNSENT = new AttemptOutcome(true, false, false);
    static final AttemptOutcome NONE = new AttemptOutcome(false, false, false);
  }

  private record Attempt(
      String token, List<InsertMetadata> all, BooleanSupplier work, BooleanSupplier repeatable)
      implements FencedInsert {
    @Override
    public String metadata(int stream) {
      return all.get(stream).text();
    }

    @Override
    public boolean send() {
      return work.getAsBoolean();
    }

    @Override
    public boolean isRetriable() {
      return repeatable.getAsBoolean();
    }
  }

  public FencedInsertFactory(Services services) {
    this.services = services;
    taskId = InsertTokens.next(services.clock());
    remoteWatermarksSince = services.clock.nanoTime();
  }

  /**
   * The first attempt of each of these inserts. One request reads the watermarks for all of them.
   */
  public List<FencedInsert> first(
      List<StreamInsert> inserts, Function<StreamInsert, ClickHouseTable> tables) {
    BlockWatermarks watermarks = watermarksOf(inserts.stream().map(tables).toList());
    return inserts.stream().map(rows -> first(tables.apply(rows), rows, watermarks)).toList();
  }

  private FencedInsert first(ClickHouseTable table, StreamInsert rows, BlockWatermarks all) {
    StorageLayout layout = table.layout();
    BlockWatermarks watermarks = all.of(layout);
    lostParts.requireNoLostPart(layout, watermarks);
    String token = InsertTokens.next(services.clock());
    EncodedInsert encoded = EncodedInsert.of(table, rows, fence(rows.streams(), token, layout));
    InsertMetadata.Size size =
        new InsertMetadata.Size(rows.streams().size(), rows.insert().rows().size());
    String checks = table.checksDigest();
    List<InsertMetadata> metadata = new ArrayList<>();
    for (String digest : encoded.digests()) {
      metadata.add(
          new InsertMetadata(
              taskId,
              taskId,
              token,
              token,
              size,
              digest,
              checks,
              layout.routingDigest(),
              layout.deduplicationWindow(),
              watermarks,
              0));
    }
    remember(token, AttemptOutcome.UNSENT);
    BooleanSupplier work =
        () -> {
          findings.remove(token);
          try {
            services.sender.send(
                encoded.statement(encoded.request().into(), token, metadata.get(0), Map.of()));
          } catch (RuntimeException e) {
            if (services.sender.storedNothing()) {
              remember(token, AttemptOutcome.UNSENT);
            }
            throw e;
          }
          lostParts.acknowledged(layout, watermarks);
          return true;
        };
    return new Attempt(
        token, metadata, work, () -> AttemptOutcome.UNSENT.equals(findings.get(token)));
  }

  /**
   * An attempt that fences the insert of these open intents, and looks for evidence of its outcome.
   */
  public FencedInsert takeover(ClickHouseTable table, List<InsertIntent> open) {
    String token = InsertTokens.next(services.clock());
    List<InsertMetadata> metadata =
        open.stream()
            .map(this::metadataOf)
            .map(each -> each.withAttempt(taskId, each.attemptToken(), each.repairedAt()))
            .toList();
    InsertMetadata insert = metadata.get(0);
    String fence = fence(open.stream().map(InsertIntent::stream).toList(), token, table.layout());
    BooleanSupplier work =
        () -> {
          requireNotRunning(services, insert, fence);
          if (!findings.containsKey(insert.attemptToken())) {
            remember(insert.attemptToken(), inspect(table, insert));
          }
          return false;
        };
    return new Attempt(token, metadata, work, () -> true);
  }

  /** An attempt that resolves an insert which is still in doubt after its takeover. */
  public FencedInsert completion(
      ClickHouseTable described, StreamInsert rows, List<InsertIntent> open) {
    ClickHouseTable table = withFreshLayout(described);
    String token = InsertTokens.next(services.clock());
    List<InsertMetadata> metadata = open.stream().map(this::metadataOf).toList();
    WatermarkEvidence evidence =
        new WatermarkEvidence(
            table.layout(), metadata.get(0), services.watermarks.read(List.of(table.layout())));
    String fence = fence(rows.streams(), token, table.layout());
    InDoubtResolver resolver =
        new InDoubtResolver(
            services,
            open,
            EncodedInsert.of(table, rows, fence),
            evidence,
            findings.getOrDefault(metadata.get(0).attemptToken(), AttemptOutcome.NONE),
            new InDoubtResolver.Fence(token, fence));
    long repairedAt = resolver.repairedAt();
    BooleanSupplier work =
        () -> {
          boolean stored = resolver.resolve();
          if (!stored) {
            remember(token, AttemptOutcome.UNSENT);
          }
          return stored;
        };
    return new Attempt(
        token,
        metadata.stream().map(each -> each.withAttempt(taskId, token, repairedAt)).toList(),
        work,
        () -> false);
  }

  public boolean isUnsent(InsertIntent open) {
    String attempt = InsertMetadata.attemptTokenOf(open);
    return attempt.isEmpty() || AttemptOutcome.UNSENT.equals(findings.get(attempt));
  }

  public Optional<String> withdrawalOf(InsertIntent open) {
    return isUnsent(open) && !InsertMetadata.attemptTokenOf(open).isEmpty()
        ? Optional.of(metadataOf(open).withAttempt(taskId, "", 0).text())
        : Optional.empty();
  }

  /**
   * Runs a query under the insert's query id that checks the fence. The server refuses that id
   * while the insert is running, which is an outage and is retried. After this returns, no earlier
   * attempt is running, and any that is still on its way will be fenced.
   */
  static void requireNotRunning(Services services, InsertMetadata insert, String fence) {
    try {
      services.session.execute(
          "SELECT " + ClickHouseSyntax.requireFence(fence),
          services.settings.forState(""),
          insert.queryId());
    } catch (MisconfigurationException e) {
      throw ClickHouseErrorClassifier.hasCode(e, ClickHouseErrorClassifier.FENCED)
          ? new FencedException(e)
          : e;
    }
  }

  private AttemptOutcome inspect(ClickHouseTable table, InsertMetadata insert) {
    StorageLayout layout = withFreshLayout(table).layout();
    WatermarkEvidence evidence =
        new WatermarkEvidence(layout, insert, services.watermarks.read(List.of(layout)));
    if (evidence.isUnchanged()) {
      LOG.info("An insert into {} was in doubt, and no table has a new part", table.table().name());
      return AttemptOutcome.UNSENT;
    }
    boolean alone = isOnlyWriter(insert, services.intents.ofTarget(table.table().name()));
    return new AttemptOutcome(
        false, alone && evidence.grewByInsert(), alone && evidence.viewsGrewByOnePart());
  }

  /**
   * Whether no other insert, from any connector, can have reached the table since this insert's
   * watermarks were read. Another task's insert may run for a whole timeout after its own
   * watermarks.
   */
  private boolean isOnlyWriter(InsertMetadata insert, List<InsertIntent> newest) {
    long overlap = services.options.connection().insertTimeout().toMillis();
    return newest.stream()
        .map(this::metadataOf)
        .allMatch(
            other ->
                other.insertToken().equals(insert.insertToken())
                    ? other.attemptToken().equals(insert.attemptToken())
                        || other.attemptToken().equals(other.insertToken())
                    : other.watermarks().time()
                            + (other.sender().equals(insert.sender()) ? 0 : overlap)
                        < insert.watermarks().time());
  }

  /**
   * Reads the layout again, because a table's version does not cover the tables behind its views.
   */
  private ClickHouseTable withFreshLayout(ClickHouseTable table) {
    services.sender.checkUnchanged(table);
    return table.with(StorageLayout.read(table.stored(), services.session, true));
  }

  private BlockWatermarks watermarksOf(List<ClickHouseTable> tables) {
    List<StorageLayout> layouts = tables.stream().map(ClickHouseTable::layout).toList();
    if (services.clock.nanoTime() - remoteWatermarksSince > REMOTE_WATERMARKS_LIFETIME.toNanos()) {
      remoteWatermarks.clear();
      remoteWatermarksSince = services.clock.nanoTime();
    }
    boolean remote = layouts.size() == 1 && !layouts.get(0).isLocal();
    BlockWatermarks watermarks = remote ? remoteWatermarks.get(layouts.get(0)) : null;
    if (watermarks == null) {
      // The insert's own condition checks the Distributed table's version, but not the versions of
      // the shards' tables.
      tables.stream()
          .filter(table -> table.layout().sharding() != null)
          .forEach(services.sender::checkUnchanged);
      watermarks = services.watermarks.read(layouts);
    }
    if (remote) {
      remoteWatermarks.put(layouts.get(0), watermarks);
    }
    return watermarks;
  }

  private InsertMetadata metadataOf(InsertIntent intent) {
    return InsertMetadata.of(intent, services.clock);
  }

  private String fence(List<InsertIntent.Stream> streams, String token, StorageLayout layout) {
    String ofReplay = services.replays.fenceOf(streams.get(0).table());
    return services.intents.fenceSql(
            streams, token, layout.storages().stream().anyMatch(StorageTable::isLocal))
        + (ofReplay == null ? "" : " AND " + ofReplay);
  }

  private void remember(String attempt, AttemptOutcome finding) {
    findings.put(attempt, finding);
    if (findings.size() > MAX_FINDINGS) {
      findings.remove(findings.keySet().iterator().next());
    }
  }
}
