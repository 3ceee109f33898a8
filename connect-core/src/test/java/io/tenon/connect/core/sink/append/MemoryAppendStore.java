package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.sink.FixedTable;
import io.tenon.connect.core.sink.Sinks;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.StoredRows;
import io.tenon.connect.core.store.StreamInsert;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * One table and its intents. A test can act just before and just after each call that changes them,
 * which no real server allows.
 */
final class MemoryAppendStore extends FixedTable implements AppendStore {
  /** The rows' ids, by partition. */
  final Map<Integer, List<Long>> rows = new HashMap<>();

  /** Is given "before claim", "after insert" and the like. It may throw, or run another task. */
  Consumer<String> hook = point -> {};

  private final Map<InsertIntent.Stream, InsertIntent> newest = new HashMap<>();

  /** The first token of each insert, with each stream whose rows it has stored. */
  private final Set<List<Object>> stored = new HashSet<>();

  private int tokens;

  MemoryAppendStore() {
    super(Sinks.table("id"));
  }

  private final class Statement implements FencedInsert {
    private final String token = "token-" + tokens++;
    private final List<InsertIntent.Stream> streams;
    private final String insertId;

    /** Null for a takeover. */
    private final StreamInsert insert;

    Statement(List<InsertIntent.Stream> streams, String insertId, StreamInsert insert) {
      this.streams = streams;
      this.insertId = insertId == null ? token : insertId;
      this.insert = insert;
    }

    @Override
    public String token() {
      return token;
    }

    @Override
    public String metadata(int stream) {
      return insertId;
    }

    @Override
    public boolean send() {
      hook.accept("before insert");
      for (InsertIntent.Stream stream : streams) {
        InsertIntent intent = newest.get(stream);
        if (intent == null || intent.done() || !intent.token().equals(token)) {
          throw new FencedException(null);
        }
      }
      if (insert != null) {
        int index = 0;
        for (Object[] row : insert.insert().rows()) {
          InsertIntent.Stream stream = streams.get(insert.streamOfRow().applyAsInt(index++));
          rows.computeIfAbsent(stream.partition(), first -> new ArrayList<>()).add((Long) row[0]);
        }
        streams.forEach(stream -> stored.add(List.of(insertId, stream)));
      }
      boolean isStored = stored.contains(List.of(insertId, streams.get(0)));
      hook.accept("after insert");
      return isStored;
    }

    @Override
    public boolean isRetriable() {
      return false;
    }
  }

  @Override
  public List<FencedInsert> prepare(List<StreamInsert> inserts) {
    return inserts.stream()
        .<FencedInsert>map(insert -> new Statement(insert.streams(), null, insert))
        .toList();
  }

  @Override
  public FencedInsert prepareTakeover(Table table, List<InsertIntent> open) {
    return new Statement(
        open.stream().map(InsertIntent::stream).toList(), insertOf(open.get(0)), null);
  }

  @Override
  public FencedInsert prepareCompletion(StreamInsert insert, List<InsertIntent> takenOver) {
    return new Statement(insert.streams(), insertOf(takenOver.get(0)), insert);
  }

  @Override
  public void claim(List<InsertIntent.Claim> claims) {
    hook.accept("before claim");
    for (InsertIntent.Claim claim : claims) {
      if (isSame(newest.get(claim.intent().stream()), claim.previous())) {
        newest.put(claim.intent().stream(), claim.intent());
      }
    }
    hook.accept("after claim");
  }

  @Override
  public void finish(List<InsertIntent> intents) {
    hook.accept("before finish");
    intents.stream()
        .filter(intent -> isSame(newest.get(intent.stream()), intent))
        .forEach(intent -> newest.put(intent.stream(), intent));
    hook.accept("after finish");
  }

  private static boolean isSame(InsertIntent a, InsertIntent b) {
    return a == null || b == null ? a == b : a.finished().equals(b.finished());
  }

  @Override
  public List<InsertIntent> newestIntents(Set<TopicPartition> partitions) {
    return List.copyOf(newest.values());
  }

  @Override
  public String insertOf(InsertIntent open) {
    return open.metadata();
  }

  @Override
  public boolean sharesInserts(Table table) {
    return true;
  }

  @Override
  public boolean isUnsent(InsertIntent open) {
    return false;
  }

  @Override
  public Optional<String> withdrawalOf(InsertIntent open) {
    return Optional.empty();
  }

  @Override
  public WaitReason explainWait(Thread waiter, String table) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void append(Insert insert, String token) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void truncate(Table table, Object version) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void storeCursors(VersionUpdate.Cursors cursors) {
    throw new UnsupportedOperationException();
  }

  @Override
  public VersionStore versions() {
    throw new UnsupportedOperationException();
  }

  @Override
  public StoredRows storedRows() {
    throw new UnsupportedOperationException();
  }
}
