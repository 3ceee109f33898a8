package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.Failures;
import io.tenon.connect.clickhouse.connection.Session;
import io.tenon.connect.clickhouse.connection.Sql;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Attempt;
import io.tenon.connect.core.table.FencedException;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.StreamInsert;
import io.tenon.connect.core.table.Tokens;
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
final class Attempts {
  private static final Logger LOG = LoggerFactory.getLogger(Attempts.class);
  private static final int MAX_FINDINGS = 20_000;

  /** Marks of other servers' tables only bound the number of parts, so they need not be fresh. */
  private static final Duration REMOTE_MARKS_LIFETIME = Duration.ofSeconds(1);

  private final Server server;
  private final String task = Tokens.next();
  private final LostParts lostParts = new LostParts();

  /** By the token of the attempt that they are about. The oldest is dropped first. */
  private final Map<String, Finding> findings = new LinkedHashMap<>();

  private final Map<StorageLayout, Marks> remoteMarks = new HashMap<>();
  private long remoteMarksSince = System.nanoTime();

  /** The parts of the store that an attempt uses. */
  record Server(
      ClickHouseSinkOptions options,
      Session session,
      ServerSettings settings,
      IntentTable intents,
      MarkReader marks,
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
      String token, List<InsertTerms> all, BooleanSupplier work, BooleanSupplier repeatable)
      implements Attempt {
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

  Attempts(Server server) {
    this.server = server;
  }

  List<Attempt> first(List<StreamInsert> inserts, Function<StreamInsert, Description> tables) {
    Marks marks = marksOf(inserts.stream().map(tables).toList());
    return inserts.stream().map(rows -> first(tables.apply(rows), rows, marks)).toList();
  }

  private Attempt first(Description table, StreamInsert rows, Marks all) {
    StorageLayout layout = table.layout();
    Marks marks = all.of(layout);
    lostParts.requireNone(layout, marks);
    String token = Tokens.next();
    EncodedInsert encoded = EncodedInsert.of(table, rows, fence(rows.streams(), token, layout));
    InsertTerms.Size size =
        new InsertTerms.Size(rows.streams().size(), rows.insert().rows().size());
    String checks = table.checks();
    List<InsertTerms> terms = new ArrayList<>();
    for (String digest : encoded.digests()) {
      terms.add(
          new InsertTerms(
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

  Attempt takeover(Description table, List<Intent> open) {
    String token = Tokens.next();
    List<InsertTerms> terms =
        open.stream()
            .map(InsertTerms::of)
            .map(each -> each.next(task, each.attempt(), each.repairedAt()))
            .toList();
    InsertTerms insert = terms.get(0);
    String fence = fence(open.stream().map(Intent::stream).toList(), token, table.layout());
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

  Attempt completion(Description described, StreamInsert rows, List<Intent> open) {
    Description table = withFreshLayout(described);
    String token = Tokens.next();
    List<InsertTerms> terms = open.stream().map(InsertTerms::of).toList();
    Evidence evidence =
        new Evidence(table.layout(), terms.get(0), server.marks.read(List.of(table.layout())));
    String fence = fence(rows.streams(), token, table.layout());
    Completion completion =
        new Completion(
            server,
            open,
            EncodedInsert.of(table, rows, fence),
            evidence,
            findings.getOrDefault(terms.get(0).attempt(), Finding.NONE),
            new Completion.Fence(token, fence));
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

  boolean isUnsent(Intent open) {
    String attempt = InsertTerms.attemptOf(open);
    return attempt.isEmpty() || Finding.UNSENT.equals(findings.get(attempt));
  }

  Optional<String> withdrawalOf(Intent open) {
    return isUnsent(open) && !InsertTerms.attemptOf(open).isEmpty()
        ? Optional.of(InsertTerms.of(open).next(task, "", 0).text())
        : Optional.empty();
  }

  /**
   * Returns only if the server sees the fence and runs no attempt of the insert. From then on, an
   * earlier attempt that is still on its way meets the fence.
   */
  static void awaitEnd(Server server, InsertTerms insert, String fence) {
    try {
      server.session.execute(
          "SELECT " + Sql.failIf("NOT (" + fence + ")", "fenced", Failures.FENCED),
          server.settings.forIntents(""),
          insert.queryId());
    } catch (MisconfigurationException e) {
      throw Failures.hasCode(e, Failures.FENCED) ? new FencedException(e) : e;
    }
  }

  private Finding inspect(Description table, InsertTerms insert) {
    StorageLayout layout = withFreshLayout(table).layout();
    Evidence evidence = new Evidence(layout, insert, server.marks.read(List.of(layout)));
    if (evidence.isUnchanged()) {
      LOG.info("An insert into {} was in doubt, and no table has a new part", table.table().name());
      return Finding.UNSENT;
    }
    boolean alone = isAlone(insert, server.intents.ofTarget(table.table().name()));
    return new Finding(
        false, alone && evidence.grewByInsert(), alone && evidence.viewsGrewByOnePart());
  }

  /** Whether no other insert of any connector can have reached the table since the marks. */
  private boolean isAlone(InsertTerms insert, List<Intent> newest) {
    long overlap = server.options.connection().insertTimeout().toMillis();
    return newest.stream()
        .map(InsertTerms::of)
        .allMatch(
            other ->
                other.insert().equals(insert.insert())
                    ? other.attempt().equals(insert.attempt())
                        || other.attempt().equals(other.insert())
                    : other.marks().time() + (other.sender().equals(insert.sender()) ? 0 : overlap)
                        < insert.marks().time());
  }

  /** A table's version does not change with the tables behind its views. */
  private Description withFreshLayout(Description table) {
    server.sender.checkUnchanged(table);
    return table.with(StorageLayout.read(table.stored(), server.session, true));
  }

  private Marks marksOf(List<Description> tables) {
    List<StorageLayout> layouts = tables.stream().map(Description::layout).toList();
    if (System.nanoTime() - remoteMarksSince > REMOTE_MARKS_LIFETIME.toNanos()) {
      remoteMarks.clear();
      remoteMarksSince = System.nanoTime();
    }
    boolean remote = layouts.size() == 1 && !layouts.get(0).isLocal();
    Marks marks = remote ? remoteMarks.get(layouts.get(0)) : null;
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

  private String fence(List<Intent.Stream> streams, String token, StorageLayout layout) {
    return server.intents.isOpenSql(
        streams, token, layout.storages().stream().anyMatch(Storage::isLocal));
  }

  private void note(String attempt, Finding finding) {
    findings.put(attempt, finding);
    if (findings.size() > MAX_FINDINGS) {
      findings.remove(findings.keySet().iterator().next());
    }
  }
}
