package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Appends replayed dead letters. They come in no order of offsets, so for its intents each dead
 * letter is a stream of its own. The {@link IntentProtocol} then inserts each exactly once.
 */
public final class ReplayAppender {
  private final AppendStore store;
  private final Clock clock;
  private final Retrier retrier;
  private final IntentProtocol protocol;
  private final Map<BufferedRecord, TopicPartition> streams = new HashMap<>();

  public ReplayAppender(AppendStore store, ChangeMapper mapper, Retrier retrier, Clock clock) {
    this.store = store;
    this.clock = clock;
    this.retrier = retrier;
    protocol =
        new IntentProtocol(
            store,
            mapper,
            new StreamStates(store, clock, record -> requireNonNull(streams.get(record))));
  }

  /**
   * Appends the changes of each dead letter, given with a name that no other has. Whatever it
   * throws, it can be called again with the same dead letters or some of them.
   */
  public void append(Map<String, List<TableChange>> byLetter) {
    protocol.finish();
    protocol.forget(Set.copyOf(streams.values()));
    streams.clear();
    Map<String, List<TableChange>> upserts = new LinkedHashMap<>();
    List<TableChange> inserts = new ArrayList<>();
    byLetter.forEach(
        (name, changes) -> {
          for (TableChange change : changes) {
            if (protocol.needsIntent(change)) {
              streams.put(change.record(), new TopicPartition(name, 0));
              inserts.add(change);
            } else {
              upserts
                  .computeIfAbsent(change.target().table().name(), table -> new ArrayList<>())
                  .add(change);
            }
          }
        });
    upserts.forEach(this::upsert);
    try {
      insert(inserts);
    } catch (BadRecordException e) {
      protocol.finish();
      throw e;
    }
  }

  private void upsert(String table, List<TableChange> changes) {
    Appender appender = new AtLeastOnceAppender(store, table, clock);
    if (changes.stream().noneMatch(UnchangedValues::concerns)) {
      appender.send(InsertBuilder.latestPerKey(changes), retrier);
      return;
    }
    UnchangedValues segments = new UnchangedValues(store.storedRows());
    for (int done = 0; done < changes.size(); ) {
      Segment segment = segments.next(changes.subList(done, changes.size()), false);
      if (!segment.refused.isEmpty()) {
        throw segment.refused.values().iterator().next();
      } else if (!segment.rows.isEmpty()) {
        appender.send(InsertBuilder.latestPerKey(segment.rows), retrier);
      }
      done += segment.length;
    }
  }

  private void insert(List<TableChange> changes) {
    List<BufferedRecord> records = changes.stream().map(TableChange::record).toList();
    protocol.expect(records);
    List<TableChange> unstored =
        changes.stream().filter(change -> !protocol.isStored(change.record())).toList();
    protocol.startWriting(records);
    protocol
        .claim(unstored, retrier, stored -> {})
        .forEach((appender, rows) -> appender.send(rows, retrier));
    protocol.finish();
  }
}
