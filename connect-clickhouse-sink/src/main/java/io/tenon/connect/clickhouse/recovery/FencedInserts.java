package io.tenon.connect.clickhouse.recovery;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.insert.InsertSender;
import io.tenon.connect.clickhouse.state.BlockWatermarks;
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

/** Makes the attempts of {@code exactly_once}, and remembers what this task has learnt of them. */
public final class FencedInserts {
  private static final Logger LOG = LoggerFactory.getLogger(FencedInserts.class);
  private static final int MAX_FINDINGS = 20_000;

  /** Marks of other servers' tables only bound the number of parts, so they need not be fresh. */
  private static final Duration REMOTE_MARKS_LIFETIME = Duration.ofSeconds(1);

  private final Server server;
  private final String task = InsertTokens.next();
  private final LostPartDetector lostParts = new LostPartDetector();

  /** By the token of the attempt that they are about. The oldest is dropped first. */
  private final Map<String, Finding> findings = new LinkedHashMap<>();

  private final Map<StorageLayout, BlockWatermarks> remoteMarks = new HashMap<>();
  private long remoteMarksSince = System.nanoTime();

  /** The parts of the store that an attempt uses. */
  public record Server(
      ClickHouseSinkOptions options,
      ClickHouseSession session,
      ServerSettings settings,
      IntentTable intents,
      BlockWatermarkReader marks,
      InsertSender sender) {}

  /**
   * What a task knows of an attempt that has ended. Growth is noted once, before the task writes to
   * the table again, and holds only if no other task has written either.
   */
  record Finding(boolean unsent, boolean grewByInsert, boolean viewsGrew) {
    static final Finding UNSENT = new Finding(true, false, false);
    static final Finding NONE = new Finding(false, false, false);
  }

  private record Prepared(
      String token, List<InsertMetadata> all, BooleanSupplier work, BooleanSupplier repeatable)
      implements FencedInsert {
    @Override
    public String terms(int stream) {
      return all.get(stream).text();
    }

    @Override
    public boolean send() {
      return work.getAsBoolean();
    }

    @Override
    public boolean mayRepeat() {
      return repeatable.getAsBoolean();
    }
  }

  public FencedInserts(Server server) {
    this.server = server;
  }

  public List<FencedInsert> first(
      List<StreamInsert> inserts, Function<StreamInsert, ClickHouseTable> tables) {
    BlockWatermarks marks = marksOf(inserts.stream().map(tables).toList());
    return inserts.stream().map(rows -> first(tables.apply(rows), rows, marks)).toList();
  }

  private FencedInsert first(ClickHouseTable table, StreamInsert rows, BlockWatermarks all) {
    StorageLayout layout = table.layout();
    BlockWatermarks marks = all.of(layout);
    lostParts.requireNone(layout, marks);
    String token = InsertTokens.next();
    EncodedInsert encoded = EncodedInsert.of(table, rows, fence(rows.streams(), token, layout));
    InsertMetadata.Size size =
        new InsertMetadata.Size(rows.streams().size(), rows.insert().rows().size());
    String checks = table.checks();
    List<InsertMetadata> terms = new ArrayList<>();
    for (String digest : encoded.digests()) {
      terms.add(
          new InsertMetadata(
              task,
              task,
              token,
              token,
              size,
              digest,
              checks,
              layout.routing(),
              layout.window(),
              marks,
              0));
    }
    note(token, Finding.UNSENT);
    BooleanSupplier work =
        () -> {
          findings.remove(token);
          try {
            server.sender.send(
                encoded.statement(encoded.request().into(), token, terms.get(0), Map.of()));
          } catch (RuntimeException e) {
            if (server.sender.storedNothing()) {
              note(token, Finding.UNSENT);
            }
            throw e;
          }
          lostParts.acknowledged(layout, marks);
          return true;
        };
    return new Prepared(token, terms, work, () -> Finding.UNSENT.equals(findings.get(token)));
  }

  public FencedInsert takeover(ClickHouseTable table, List<InsertIntent> open) {
    String token = InsertTokens.next();
    List<InsertMetadata> terms =
        open.stream()
            .map(InsertMetadata::of)
            .map(each -> each.next(task, each.attempt(), each.repairedAt()))
            .toList();
    InsertMetadata insert = terms.get(0);
    String fence = fence(open.stream().map(InsertIntent::stream).toList(), token, table.layout());
    BooleanSupplier work =
        () -> {
          awaitEnd(server, insert, fence);
          if (!findings.containsKey(insert.attempt())) {
            note(insert.attempt(), inspect(table, insert));
          }
          return false;
        };
    return new Prepared(token, terms, work, () -> true);
  }

  public FencedInsert completion(
      ClickHouseTable described, StreamInsert rows, List<InsertIntent> open) {
    ClickHouseTable table = withFreshLayout(described);
    String token = InsertTokens.next();
    List<InsertMetadata> terms = open.stream().map(InsertMetadata::of).toList();
    WatermarkEvidence evidence =
        new WatermarkEvidence(
            table.layout(), terms.get(0), server.marks.read(List.of(table.layout())));
    String fence = fence(rows.streams(), token, table.layout());
    InDoubtResolver completion =
        new InDoubtResolver(
            server,
            open,
            EncodedInsert.of(table, rows, fence),
            evidence,
            findings.getOrDefault(terms.get(0).attempt(), Finding.NONE),
            new InDoubtResolver.Fence(token, fence));
    long repairedAt = completion.repairedAt();
    BooleanSupplier work =
        () -> {
          boolean stored = completion.run();
          if (!stored) {
            note(token, Finding.UNSENT);
          }
          return stored;
        };
    return new Prepared(
        token,
        terms.stream().map(each -> each.next(task, token, repairedAt)).toList(),
        work,
        () -> false);
  }

  public boolean isUnsent(InsertIntent open) {
    String attempt = InsertMetadata.attemptOf(open);
    return attempt.isEmpty() || Finding.UNSENT.equals(findings.get(attempt));
  }

  public Optional<String> withdrawalOf(InsertIntent open) {
    return isUnsent(open) && !InsertMetadata.attemptOf(open).isEmpty()
        ? Optional.of(InsertMetadata.of(open).next(task, "", 0).text())
        : Optional.empty();
  }

  /**
   * Returns only if the server sees the fence and runs no attempt of the insert. From then on, an
   * earlier attempt that is still on its way meets the fence.
   */
  static void awaitEnd(Server server, InsertMetadata insert, String fence) {
    try {
      server.session.execute(
          "SELECT "
              + ClickHouseSyntax.failIf(
                  "NOT (" + fence + ")", "fenced", ClickHouseErrorClassifier.FENCED),
          server.settings.forIntents(""),
          insert.queryId());
    } catch (MisconfigurationException e) {
      throw ClickHouseErrorClassifier.hasCode(e, ClickHouseErrorClassifier.FENCED)
          ? new FencedException(e)
          : e;
    }
  }

  private Finding inspect(ClickHouseTable table, InsertMetadata insert) {
    StorageLayout layout = withFreshLayout(table).layout();
    WatermarkEvidence evidence =
        new WatermarkEvidence(layout, insert, server.marks.read(List.of(layout)));
    if (evidence.isUnchanged()) {
      LOG.info("An insert into {} was in doubt, and no table has a new part", table.table().name());
      return Finding.UNSENT;
    }
    boolean alone = isAlone(insert, server.intents.ofTarget(table.table().name()));
    return new Finding(
        false, alone && evidence.grewByInsert(), alone && evidence.viewsGrewByOnePart());
  }

  /** Whether no other insert of any connector can have reached the table since the marks. */
  private boolean isAlone(InsertMetadata insert, List<InsertIntent> newest) {
    long overlap = server.options.connection().insertTimeout().toMillis();
    return newest.stream()
        .map(InsertMetadata::of)
        .allMatch(
            other ->
                other.insert().equals(insert.insert())
                    ? other.attempt().equals(insert.attempt())
                        || other.attempt().equals(other.insert())
                    : other.marks().time() + (other.sender().equals(insert.sender()) ? 0 : overlap)
                        < insert.marks().time());
  }

  /** A table's version does not change with the tables behind its views. */
  private ClickHouseTable withFreshLayout(ClickHouseTable table) {
    server.sender.checkUnchanged(table);
    return table.with(StorageLayout.read(table.stored(), server.session, true));
  }

  private BlockWatermarks marksOf(List<ClickHouseTable> tables) {
    List<StorageLayout> layouts = tables.stream().map(ClickHouseTable::layout).toList();
    if (System.nanoTime() - remoteMarksSince > REMOTE_MARKS_LIFETIME.toNanos()) {
      remoteMarks.clear();
      remoteMarksSince = System.nanoTime();
    }
    boolean remote = layouts.size() == 1 && !layouts.get(0).isLocal();
    BlockWatermarks marks = remote ? remoteMarks.get(layouts.get(0)) : null;
    if (marks == null) {
      // The fence holds an insert to its own table's version, and not to its shards'.
      tables.stream()
          .filter(table -> table.layout().sharding() != null)
          .forEach(server.sender::checkUnchanged);
      marks = server.marks.read(layouts);
    }
    if (remote) {
      remoteMarks.put(layouts.get(0), marks);
    }
    return marks;
  }

  private String fence(List<InsertIntent.Stream> streams, String token, StorageLayout layout) {
    return server.intents.isOpenSql(
        streams, token, layout.storages().stream().anyMatch(StorageTable::isLocal));
  }

  private void note(String attempt, Finding finding) {
    findings.put(attempt, finding);
    if (findings.size() > MAX_FINDINGS) {
      findings.remove(findings.keySet().iterator().next());
    }
  }
}
