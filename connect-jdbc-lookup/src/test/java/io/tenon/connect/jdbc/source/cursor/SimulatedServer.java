package io.tenon.connect.jdbc.source.cursor;

import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A server's clock and open transactions, which move only when a test moves them. */
final class SimulatedServer {
  static final Instant START = Instant.parse("2024-03-01T10:00:00Z");

  final ManualClock clock;
  private final List<Transaction> open = new ArrayList<>();
  private int transactions;

  /** An open transaction. */
  final class Transaction {
    final Instant began = clock.instant();
    final String session = "session " + ++transactions;
    private final Set<Long> relations;
    private boolean prepared;

    private Transaction(Set<Long> relations) {
      this.relations = relations;
    }

    /** The first phase of a two-phase commit, which gives the transaction another id. */
    void prepare() {
      prepared = true;
    }

    boolean isPrepared() {
      return prepared;
    }

    void end() {
      open.remove(this);
    }

    private OpenTransactions.Writer asWriter() {
      return new OpenTransactions.Writer(
          (prepared ? "prepared " : "") + session, session, relations, prepared);
    }
  }

  SimulatedServer() {
    this(START);
  }

  SimulatedServer(Instant start) {
    clock = new ManualClock(start);
  }

  /** The options of a source, with settings written as {@code name=value}. */
  static SourceOptions options(String... settings) {
    Map<String, String> options = new HashMap<>();
    options.put("connection.url", "jdbc:sqlite::memory:");
    options.put("mode", "incrementing");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      options.put(parts[0], parts[1]);
    }
    return SourceOptions.of(options);
  }

  void advance(long millis) {
    clock.advance(Duration.ofMillis(millis));
  }

  Transaction begin(Long... relations) {
    Transaction transaction = new Transaction(Set.of(relations));
    open.add(transaction);
    return transaction;
  }

  /** As a server that lists its open transactions, but does not show when they began. */
  OpenTransactions byId() {
    Instant now = clock.instant();
    return new OpenTransactions(
        now, now, null, open.stream().map(Transaction::asWriter).toList(), List.of());
  }

  /** As a server that shows when its oldest transaction began, and lists only prepared ones. */
  OpenTransactions byStartTime() {
    Optional<Transaction> oldest =
        open.stream().filter(each -> !each.prepared).min(Comparator.comparing(each -> each.began));
    return new OpenTransactions(
        clock.instant(),
        oldest.map(each -> each.began).orElse(clock.instant()),
        oldest.map(each -> each.session).orElse(null),
        open.stream().filter(each -> each.prepared).map(Transaction::asWriter).toList(),
        List.of());
  }
}
